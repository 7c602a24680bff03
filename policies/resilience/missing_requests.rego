# METADATA
# title: A container that requests no CPU or no memory
# custom:
#   id: missing-requests
#   subject: container
package resilience.missing_requests

import data.lib.pods
import data.lib.resources

warn contains result if {
	not pods.stopped
	not input.init
	count(lacking) > 0

	result := {
		"msg": sprintf("requests no %s, so it may be put on a node that has none to spare", [concat(" and no ", lacking)]),
		"help": "Set resources.requests for cpu and memory.",
		"path": "container.resources.requests",
		"missing": true,
	}
}

# A limit stands in for an absent request.
lacking := [resource |
	some resource in ["cpu", "memory"]
	not resources.stated("requests", resource)
	not resources.stated("limits", resource)
]
