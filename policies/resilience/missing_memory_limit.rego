# METADATA
# title: A container without a memory limit
# custom:
#   id: missing-memory-limit
#   subject: container
package resilience.missing_memory_limit

import data.lib.pods
import data.lib.resources

warn contains result if {
	not pods.stopped
	not input.init
	not resources.stated("limits", "memory")

	result := {
		"msg": "has no memory limit, so a leak can push other pods off its node",
		"help": "Set resources.limits.memory.",
		"path": "container.resources.limits.memory",
		"missing": true,
	}
}
