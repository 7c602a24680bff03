package security.privileged_container_test

import data.security.privileged_container

results(given) := found if found := privileged_container.warn with input as given

test_both_systems_are_reported if {
	count(results({"violations": {"privileged": "why"}})) == 1
	count(results({"violations": {"windowsHostProcess": "why"}})) == 1
}

test_a_privileged_namespace_allows_it if {
	count(results({"violations": {"privileged": "why"}, "podSecurityLevel": "privileged"})) == 0
}
