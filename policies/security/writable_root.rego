# METADATA
# title: A container that may write to its root file system
# custom:
#   id: writable-root
#   subject: container
package security.writable_root

import data.lib.pods

warn contains result if {
	not pods.windows
	not input.securityContext.readOnlyRootFilesystem

	result := {
		"msg": "may write to its root file system",
		"help": "Set securityContext.readOnlyRootFilesystem: true, and mount an emptyDir where it writes.",
		"path": "securityContext.readOnlyRootFilesystem",
		"missing": true,
	}
}
