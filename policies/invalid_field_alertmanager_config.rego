# METADATA
# title: An AlertmanagerConfig that prometheus-operator leaves out
# custom:
#   id: invalid-field
#   subject: custom-resource
#   kinds: [AlertmanagerConfig]
#   only:
#     group: monitoring.coreos.com
package rules.invalid_field_alertmanager_config

import data.lib.operators

# The source is pkg/alertmanager/validation of prometheus-operator.

deny contains result if {
	some i in operators.repeats(operators.spec.receivers, "name")

	result := operators.refusal(
		"prometheus-operator",
		sprintf("two of its receivers are named %q", [operators.spec.receivers[i].name]),
		["receivers", i, "name"],
		"Rename one of the receivers, or join them.",
	)
}

deny contains result if {
	is_object(operators.spec.route)
	not operators.has(operators.spec.route, "receiver")

	result := operators.lacking(operators.refusal(
		"prometheus-operator",
		"its root route has no receiver",
		["route"],
		"Set route.receiver. A receiver with nothing but a name drops its alerts.",
	))
}

deny contains result if {
	walk(operators.spec.route, [path, route])
	is_string(route.receiver)
	route.receiver != ""
	not operators.may_name(object.get(operators.spec, "receivers", []), route.receiver)

	result := operators.refusal(
		"prometheus-operator",
		sprintf("a route names the receiver %q, which it does not define", [route.receiver]),
		array.flatten(["route", path, "receiver"]),
		"Name one of spec.receivers, or add this one. The receivers of other configurations do not count.",
	)
}
