package security.wildcard_role_test

import data.security.wildcard_role

results(given) := found if found := wildcard_role.warn with input as given

role(rules) := {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "rules": rules}

test_a_role_gives_one_result if {
	count(results(role([{"resources": ["*"], "verbs": ["*"]}, {"verbs": ["*"]}]))) == 1
	count(results(role([{"apiGroups": ["*"], "verbs": ["get"]}]))) == 0
}
