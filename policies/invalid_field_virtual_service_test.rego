package rules.invalid_field_virtual_service_test

import data.rules.invalid_field_virtual_service

blamed(spec) := {array.slice(result.path, 1, 9) | some result in results} if {
	resource := {"apiVersion": "v1", "kind": "VirtualService", "spec": spec}
	results := invalid_field_virtual_service.deny with input.object as resource
}

test_a_redirect_stands_alone if {
	blamed({"http": [{"redirect": {"uri": "/"}, "route": [{}]}]}) == {["http", 0, "route"]}
	blamed({"http": [{"redirect": {"uri": "/"}, "rewrite": {"uri": "/"}}]}) == {["http", 0, "rewrite"]}
	blamed({"http": [{"redirect": {"uri": "/"}}, {"route": [{}], "rewrite": {"uri": "/"}}]}) == set()
}

test_several_destinations_have_some_weight if {
	blamed({"tcp": [{"route": [{"weight": 0}, {}]}]}) == {["tcp", 0, "route"]}
	blamed({"http": [{"route": [{"weight": 0}, {"weight": 30}]}]}) == set()
	blamed({"http": [{"route": [{"weight": 0}, {"weight": "[unknown]"}]}]}) == set()
	blamed({"http": [{"route": [{"weight": 0}]}]}) == set()
}
