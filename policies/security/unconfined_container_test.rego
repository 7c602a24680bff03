package security.unconfined_container_test

import data.security.unconfined_container

results(given) := found if found := unconfined_container.warn with input as given

test_several_failures_give_one_result if {
	count(results({"violations": {"procMount": "why", "seccompProfile_restricted": "why"}})) == 1
	count(results({"violations": {"hostPorts": "why"}})) == 0
}
