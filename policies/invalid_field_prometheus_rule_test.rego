package rules.invalid_field_prometheus_rule_test

import data.rules.invalid_field_prometheus_rule

blamed(spec) := {array.slice(result.path, 1, 9) | some result in results} if {
	resource := {"apiVersion": "v1", "kind": "PrometheusRule", "spec": spec}
	results := invalid_field_prometheus_rule.deny with input.object as resource
}

with_rule(rule) := blamed({"groups": [{"name": "a", "rules": [rule]}]})

test_a_rule_is_either_a_record_or_an_alert if {
	with_rule({"record": "a", "alert": "B"}) == {["groups", 0, "rules", 0, "alert"]}
	with_rule({"expr": "up"}) == {["groups", 0, "rules", 0]}
	with_rule({"alert": "B", "for": "5m", "annotations": {"a": "b"}}) == set()
}

test_a_recording_rule_has_no_fields_of_an_alert if {
	with_rule({"record": "a", "for": "5m"}) == {["groups", 0, "rules", 0, "for"]}
	with_rule({"record": "a", "annotations": {"a": "b"}}) == {["groups", 0, "rules", 0, "annotations"]}
	with_rule({"record": "a", "for": "0m", "annotations": {}}) == set()
}

test_group_names_differ if {
	blamed({"groups": [{"name": "a"}, {"name": "b"}, {"name": "a"}]}) == {["groups", 2, "name"]}
	blamed({"groups": [{"name": "[unknown]"}, {"name": "[unknown]"}]}) == set()
}
