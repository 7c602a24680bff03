# METADATA
# title: A pod that shares its node's network, processes or memory
# custom:
#   id: host-namespace
#   subject: workload
package security.host_namespace

import data.lib.pods

warn contains result if {
	not pods.exempt
	input.violations.hostNamespaces

	result := {
		"msg": sprintf("shares namespaces of its node: %s", [input.violations.hostNamespaces]),
		"help": "Remove it, or run the pod in a Namespace labelled pod-security.kubernetes.io/enforce: privileged.",
		"path": ["pod", shared[0]],
	}
}

shared := [key |
	some key in ["hostNetwork", "hostPID", "hostIPC"]
	contains(input.violations.hostNamespaces, key)
]
