# METADATA
# title: A container that runs as root, or may
# custom:
#   id: root-user
#   subject: container
package security.root_user

import data.lib.pods

warn contains result if {
	not pods.exempt
	input.securityContext.runAsUser == 0

	result := {
		"msg": "runs as root",
		"help": "Set runAsUser to another number, such as 65532, and runAsNonRoot to true.",
		"path": "securityContext.runAsUser",
	}
}

warn contains result if {
	not pods.exempt
	not states_user
	not input.securityContext.runAsNonRoot

	result := {
		"msg": "runs as whichever user its image names, which may be root",
		"help": "Set securityContext.runAsNonRoot: true, with runAsUser if the image names no number.",
		"path": "securityContext.runAsNonRoot",
		"missing": true,
	}
}

states_user if input.securityContext.runAsUser != null
