package rules.invalid_field_alertmanager_config_test

import data.rules.invalid_field_alertmanager_config

blamed(spec) := {array.slice(result.path, 1, 9) | some result in results} if {
	resource := {"apiVersion": "v1", "kind": "AlertmanagerConfig", "spec": spec}
	results := invalid_field_alertmanager_config.deny with input.object as resource
}

test_routes_name_defined_receivers if {
	route := {"receiver": "a", "routes": [{"receiver": "b"}, {}]}

	blamed({"route": route, "receivers": [{"name": "a"}]}) == {["route", "routes", 0, "receiver"]}
	blamed({"route": route, "receivers": [{"name": "a"}, {"name": "b"}]}) == set()
	blamed({"route": route, "receivers": [{"name": "[unknown]"}]}) == set()
	blamed({"route": route, "receivers": "[unknown]"}) == set()
}

test_the_root_route_has_a_receiver if {
	blamed({"route": {"groupBy": ["job"]}}) == {["route"]}
	blamed({"inhibitRules": []}) == set()
}

test_receiver_names_differ if blamed({"receivers": [{"name": "a"}, {"name": "a"}]}) == {["receivers", 1, "name"]}
