# METADATA
# title: A role with * among its verbs or resources
# custom:
#   id: wildcard-role
#   kinds: [Role, ClusterRole]
package security.wildcard_role

import data.lib.names

warn contains result if {
	startswith(input.apiVersion, "rbac.authorization.k8s.io/")
	[i, list] := wildcards[0]

	result := {
		"msg": sprintf("%s has * among its %s, so it also grants those that are added later", [names.of(input), list]),
		"help": "List the verbs and resources by name.",
		"path": ["rules", i, list],
	}
}

wildcards := [[i, list] |
	some i, rule in input.rules
	some list in ["resources", "verbs"]
	"*" in rule[list]
]
