package security.privilege_escalation_test

import data.security.privilege_escalation

results(given) := found if found := privilege_escalation.warn with input as given

test_it_is_allowed_unless_forbidden if {
	count(results({"securityContext": {}})) == 1
	count(results({"securityContext": {"allowPrivilegeEscalation": true}})) == 1
	count(results({"securityContext": {"allowPrivilegeEscalation": false}})) == 0
}
