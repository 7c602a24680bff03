package resilience.missing_readiness_test

import data.resilience.missing_readiness

results(given) := found if found := missing_readiness.warn with input as given

test_only_a_pod_behind_a_service_needs_one if {
	count(results({"kind": "Deployment", "services": 1, "pod": {"containers": [{}]}})) == 1
	count(results({"kind": "Deployment", "services": 0, "pod": {"containers": [{}]}})) == 0
	count(results({"kind": "Job", "services": 1, "pod": {"containers": [{}]}})) == 0
}

test_one_probe_is_enough if {
	count(results({"kind": "Deployment", "services": 1, "pod": {"containers": [{}, {"readinessProbe": {}}]}})) == 0
}
