package security.host_namespace_test

import data.security.host_namespace

results(given) := found if found := host_namespace.warn with input as given

test_several_namespaces_give_one_result if {
	count(results({"violations": {"hostNamespaces": "hostPID=true, hostIPC=true"}})) == 1
	count(results({"violations": {}})) == 0
}
