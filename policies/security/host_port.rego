# METADATA
# title: A container that takes a port of its node
# custom:
#   id: host-port
#   subject: container
package security.host_port

import data.lib.pods

warn contains result if {
	not pods.exempt
	input.violations.hostPorts

	# On the host network every port is one of the node, which host-namespace reports.
	not input.pod.hostNetwork

	result := {
		"msg": sprintf("takes port %v of its node", [input.container.ports[taken[0]].hostPort]),
		"help": "Remove hostPort, and reach the pod through a Service.",
		"path": ["container", "ports", taken[0], "hostPort"],
	}
}

taken := [i |
	some i, port in input.container.ports
	port.hostPort != 0
]
