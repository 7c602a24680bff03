# METADATA
# title: A PrometheusRule that prometheus-operator leaves out
# custom:
#   id: invalid-field
#   subject: custom-resource
#   kinds: [PrometheusRule]
#   only:
#     group: monitoring.coreos.com
package rules.invalid_field_prometheus_rule

import data.lib.operators

# The source is ValidateRule in pkg/operator/rules.go of prometheus-operator, which calls Prometheus' model/rulefmt.

deny contains result if {
	some i, j
	rule := operators.spec.groups[i].rules[j]
	operators.has(rule, "record")
	operators.has(rule, "alert")

	result := operators.refusal(
		"prometheus-operator",
		"a rule has both record and alert",
		["groups", i, "rules", j, "alert"],
		"Make two rules of it. A dash may be missing before this key.",
	)
}

deny contains result if {
	some i, j
	rule := operators.spec.groups[i].rules[j]
	is_object(rule)
	not operators.has(rule, "record")
	not operators.has(rule, "alert")

	result := operators.refusal(
		"prometheus-operator",
		"a rule has neither record nor alert",
		["groups", i, "rules", j],
		"Name the rule with one of the two, or remove a stray dash that has split it from its name.",
	)
}

deny contains result if {
	some i, j
	rule := operators.spec.groups[i].rules[j]
	operators.has(rule, "record")
	not operators.has(rule, "alert")
	some field in ["for", "keep_firing_for", "annotations"]
	operators.has(rule, field)
	not is_zero(rule[field])

	result := operators.refusal(
		"prometheus-operator",
		sprintf("a recording rule has the field %s, which is only for alerts", [field]),
		["groups", i, "rules", j, field],
		"Remove the field, or write alert in place of record.",
	)
}

deny contains result if {
	some i in operators.repeats(operators.spec.groups, "name")

	result := operators.refusal(
		"prometheus-operator",
		sprintf("two of its groups are named %q", [operators.spec.groups[i].name]),
		["groups", i, "name"],
		"Rename one of the groups, or join them.",
	)
}

is_zero(duration) if regex.match(`^(0+[a-z]*)+$`, sprintf("%v", [duration]))
