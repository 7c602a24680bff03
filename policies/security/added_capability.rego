# METADATA
# title: A container that adds a capability beyond the runtime's defaults
# custom:
#   id: added-capability
#   subject: container
package security.added_capability

import data.lib.pods

warn contains result if {
	pods.confinable
	input.violations.capabilities_baseline

	result := {
		"msg": sprintf("adds %s, which Pod Security's baseline level forbids", [concat(", ", forbidden)]),
		"help": "Remove the capability, or move the work that needs it to a pod of its own.",
		"path": "securityContext.capabilities.add",
	}
}

forbidden := [name |
	some name in input.securityContext.capabilities.add
	contains(input.violations.capabilities_baseline, sprintf("%q", [name]))
]
