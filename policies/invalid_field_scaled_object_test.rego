package rules.invalid_field_scaled_object_test

import data.rules.invalid_field_scaled_object

blamed(spec) := {array.slice(result.path, 1, 9) | some result in results} if {
	resource := {"apiVersion": "v1", "kind": "ScaledObject", "spec": spec}
	results := invalid_field_scaled_object.deny with input.object as resource
}

cpu := {"type": "cpu"}

test_the_range_is_not_empty if {
	blamed({"minReplicaCount": 5, "maxReplicaCount": 4}) == {["minReplicaCount"]}
	blamed({"minReplicaCount": 101}) == {["minReplicaCount"]}
	blamed({"minReplicaCount": "[unknown]", "maxReplicaCount": 4}) == set()
}

test_resources_alone_cannot_scale_from_zero if {
	blamed({"triggers": [cpu, {"type": "memory"}]}) == {["minReplicaCount"]}
	blamed({"triggers": [cpu], "minReplicaCount": 1}) == set()
	blamed({"triggers": [cpu, {"type": "cron"}]}) == set()
	blamed({"triggers": [cpu], "scaleTargetRef": {"kind": "Rollout"}}) == set()
}
