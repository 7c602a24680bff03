package rules.unsupported_service_type_protocols_test

import data.rules.unsupported_service_type_protocols

blamed(type, ports) := {result.path[2] | some result in results} if {
	results := unsupported_service_type_protocols.warn with input as {
		"kind": "Service",
		"metadata": {"annotations": {"service.beta.kubernetes.io/aws-load-balancer-type": type}},
		"spec": {"type": "LoadBalancer", "ports": ports},
	}
}

udp := {"protocol": "UDP"}

test_the_first_udp_port_is_blamed if blamed("nlb", [{}, udp, udp]) == {1}

test_one_protocol_or_another_controller_is_fine if {
	blamed("nlb", [udp, udp]) == set()
	blamed("nlb", [{}, {"protocol": "TCP"}]) == set()
	blamed("external", [{}, udp]) == set()
}
