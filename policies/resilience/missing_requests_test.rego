package resilience.missing_requests_test

import data.resilience.missing_requests

results(given) := found if found := missing_requests.warn with input as given

test_both_are_needed if {
	count(results({"container": {"resources": {}}})) == 1
	count(results({"container": {"resources": {"requests": {"cpu": 1}}}})) == 1
	count(results({"container": {"resources": {"requests": {"cpu": 1}, "limits": {"memory": 1}}}})) == 0
}

test_defaults_and_unknown_values_count if {
	count(results({"container": {"resources": {}}, "defaults": {"requests": ["cpu", "memory"]}})) == 0
	count(results({"container": {"resources": {"limits": "[unknown]"}}})) == 0
}
