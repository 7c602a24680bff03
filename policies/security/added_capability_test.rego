package security.added_capability_test

import data.security.added_capability

results(given) := found if found := added_capability.warn with input as given

test_a_privileged_container_is_left_to_its_own_rule if {
	count(results({"violations": {"capabilities_baseline": "why"}})) == 1
	count(results({"violations": {"capabilities_baseline": "why", "privileged": "why"}})) == 0
}
