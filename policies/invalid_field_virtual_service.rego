# METADATA
# title: A VirtualService that Istio refuses
# custom:
#   id: invalid-field
#   subject: custom-resource
#   kinds: [VirtualService]
#   only:
#     group: networking.istio.io
package rules.invalid_field_virtual_service

import data.lib.operators

# The source is pkg/config/validation of Istio.

deny contains result if {
	some i, route in operators.spec.http
	operators.states(route, "redirect")
	some field in ["route", "rewrite"]
	operators.has(route, field)

	result := operators.refusal(
		"Istio",
		sprintf("one HTTP route has both redirect and %s", [field]),
		["http", i, field],
		"Make two routes of it, each with a match of its own, or remove one of the fields.",
	)
}

deny contains result if {
	some protocol in ["http", "tcp", "tls"]
	some i, route in operators.spec[protocol]
	count(route.route) > 1
	every destination in route.route {
		object.get(destination, "weight", 0) == 0
	}

	result := operators.refusal(
		"Istio",
		"the weights of a route's destinations sum to 0",
		[protocol, i, "route"],
		"Give at least one destination a weight, such as 100.",
	)
}
