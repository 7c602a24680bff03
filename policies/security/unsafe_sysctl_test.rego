package security.unsafe_sysctl_test

import data.security.unsafe_sysctl

results(given) := found if found := unsafe_sysctl.warn with input as given

test_a_privileged_namespace_allows_it if {
	count(results({"violations": {"sysctls": "why"}})) == 1
	count(results({"violations": {"sysctls": "why"}, "podSecurityLevel": "privileged"})) == 0
}
