package security.host_port_test

import data.security.host_port

results(given) := found if found := host_port.warn with input as given

container := {"ports": [{"hostPort": 80}]}

test_a_port_counts_only_off_the_host_network if {
	count(results({"violations": {"hostPorts": "why"}, "container": container})) == 1
	count(results({"violations": {"hostPorts": "why"}, "container": container, "pod": {"hostNetwork": true}})) == 0
}
