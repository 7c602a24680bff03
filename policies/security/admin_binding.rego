# METADATA
# title: A binding that grants every right
# custom:
#   id: admin-binding
#   subject: binding
package security.admin_binding

import data.lib.names

warn contains result if {
	grants_all
	some subject in input.binding.subjects

	# That group has every right without any binding.
	subject.name != "system:masters"

	result := {
		"msg": sprintf("%s grants every right in %s, through %s", [names.of(input.binding), reach, role_name]),
		"help": "Bind a role with only the resources and verbs that its subjects need.",
		"path": "roleRef.name",
	}
}

role_name := input.binding.roleRef.name

default reach := "the cluster"

reach := "its namespace" if input.binding.kind == "RoleBinding"

grants_all if {
	input.binding.roleRef.kind == "ClusterRole"
	role_name == "cluster-admin"
}

grants_all if {
	some rule in input.role.rules
	every list in ["apiGroups", "resources", "verbs"] {
		"*" in rule[list]
	}
}
