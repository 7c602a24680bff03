# METADATA
# title: A kernel setting that can affect other pods
# custom:
#   id: unsafe-sysctl
#   subject: workload
package security.unsafe_sysctl

import data.lib.pods

warn contains result if {
	not pods.exempt
	input.violations.sysctls

	result := {
		"msg": sprintf("sets %s, which Kubernetes does not count as safe", [input.violations.sysctls]),
		"help": "Remove it. A kubelet refuses it unless --allowed-unsafe-sysctls names it.",
		"path": "pod.securityContext.sysctls",
	}
}
