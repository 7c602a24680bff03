# METADATA
# title: A container whose processes may gain rights
# custom:
#   id: privilege-escalation
#   subject: container
package security.privilege_escalation

import data.lib.pods

warn contains result if {
	pods.confinable
	not forbidden

	result := {
		"msg": "may gain rights through setuid programs",
		"help": "Set securityContext.allowPrivilegeEscalation: false.",
		"path": "securityContext.allowPrivilegeEscalation",
		"missing": true,
	}
}

forbidden if input.securityContext.allowPrivilegeEscalation == false
