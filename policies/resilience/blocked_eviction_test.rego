package resilience.blocked_eviction_test

import data.resilience.blocked_eviction

results(given) := found if found := blocked_eviction.warn with input as given

test_a_share_rounds_up if {
	count(results({"replicas": 3, "spec": {"minAvailable": "75%"}})) == 1
	count(results({"replicas": 4, "spec": {"minAvailable": "75%"}})) == 0
}

test_numbers_are_compared_with_the_replicas if {
	count(results({"replicas": 2, "spec": {"minAvailable": 2}})) == 1
	count(results({"replicas": "[unknown]", "spec": {"minAvailable": 2}})) == 0
	count(results({"replicas": 0, "spec": {"minAvailable": 2}})) == 0
}

test_some_budgets_block_any_workload if {
	count(results({"replicas": "[unknown]", "spec": {"maxUnavailable": 0}})) == 1
	count(results({"replicas": 2, "spec": {}})) == 1
	count(results({"replicas": 2, "spec": {"maxUnavailable": 1}, "rival": {"budget": "a", "workload": "b"}})) == 1
}
