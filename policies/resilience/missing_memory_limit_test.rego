package resilience.missing_memory_limit_test

import data.resilience.missing_memory_limit

results(given) := found if found := missing_memory_limit.warn with input as given

test_the_container_or_its_pod_has_one if {
	count(results({"container": {"resources": {}}})) == 1
	count(results({"container": {"resources": {"limits": {"memory": 1}}}})) == 0
	count(results({"container": {"resources": {}}, "pod": {"resources": {"limits": {"memory": 1}}}})) == 0
}

test_init_containers_are_spared if {
	count(results({"container": {"resources": {}}, "init": true})) == 0
}
