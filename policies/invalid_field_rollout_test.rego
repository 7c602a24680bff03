package rules.invalid_field_rollout_test

import data.rules.invalid_field_rollout

blamed(spec) := {array.slice(result.path, 1, 9) | some result in results} if {
	resource := {"apiVersion": "v1", "kind": "Rollout", "spec": spec}
	results := invalid_field_rollout.deny with input.object as resource
}

test_one_strategy if {
	blamed({"strategy": {"canary": {}, "blueGreen": {}}}) == {["strategy", "blueGreen"]}
	blamed({"strategy": {"canary": {}, "blueGreen": null}}) == set()
}

test_each_role_has_its_own_service if {
	same := {"activeService": "a", "previewService": "a"}

	blamed({"strategy": {"blueGreen": same}}) == {["strategy", "blueGreen", "previewService"]}
	blamed({"strategy": {"canary": {"stableService": "a", "canaryService": "b"}}}) == set()
}
