package security.admin_binding_test

import data.security.admin_binding

results(given) := found if found := admin_binding.warn with input as given

binding(role, subject) := {
	"kind": "ClusterRoleBinding",
	"roleRef": {"kind": "ClusterRole", "name": role},
	"subjects": [{"name": subject}],
}

everything := {"rules": [{"apiGroups": ["*"], "resources": ["*"], "verbs": ["*"]}]}

test_a_role_is_known_by_its_name_or_its_rules if {
	count(results({"binding": binding("cluster-admin", "ann")})) == 1
	count(results({"binding": binding("own", "ann"), "role": everything})) == 1
	count(results({"binding": binding("view", "ann")})) == 0
}

test_the_masters_are_spared if {
	count(results({"binding": binding("cluster-admin", "system:masters")})) == 0
}
