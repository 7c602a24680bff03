# METADATA
# title: A container that keeps the runtime's default capabilities
# custom:
#   id: kept-capability
#   subject: container
package security.kept_capability

import data.lib.pods

warn contains result if {
	pods.confinable
	not drops_all

	result := {
		"msg": "keeps the default capabilities, such as NET_RAW",
		"help": "Set securityContext.capabilities.drop: [ALL], and add back what it needs.",
		"path": "securityContext.capabilities.drop",
		"missing": true,
	}
}

drops_all if {
	some name in input.securityContext.capabilities.drop
	upper(name) in {"ALL", upper(pods.unknown)}
}
