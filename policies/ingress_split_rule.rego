# METADATA
# title: A stray dash that has split an Ingress rule's host and http into two rules
# custom:
#   id: ingress-split-rule
#   kinds: [Ingress]
#   only:
#     having: spec.rules[1]
package rules.ingress_split_rule

import data.lib.names

warn contains result if {
	some i, rule in input.spec.rules
	not rule.host
	rule.http

	result := {
		"msg": sprintf(
			"these paths of Ingress %s are a rule of their own, so they serve every host, and %q gets none",
			[names.qualified(input), lone_host(i)],
		),
		"help": "Remove the dash between host and http, so that both are in one rule.",
		"path": ["spec", "rules", i, "http"],
	}
}

lone_host(i) := host_only(input.spec.rules[i - 1]) if {
	i > 0
} else := host_only(input.spec.rules[i + 1])

host_only(rule) := rule.host if object.get(rule, "http", null) == null
