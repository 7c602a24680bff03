# METADATA
# title: A container that has all the rights of its node
# custom:
#   id: privileged-container
#   subject: container
package security.privileged_container

import data.lib.pods

warn contains result if {
	not pods.exempt
	input.violations.privileged

	result := {
		"msg": "is privileged, so it can take over its node",
		"help": "Remove privileged, and add only the capabilities that it needs.",
		"path": "securityContext.privileged",
	}
}

warn contains result if {
	not pods.exempt
	input.violations.windowsHostProcess

	result := {
		"msg": "is a host process, so it can take over its node",
		"help": "Remove hostProcess, unless the container manages the node.",
		"path": "securityContext.windowsOptions.hostProcess",
	}
}
