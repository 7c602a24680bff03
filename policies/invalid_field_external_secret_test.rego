package rules.invalid_field_external_secret_test

import data.rules.invalid_field_external_secret

blamed(spec) := {array.slice(result.path, 1, 9) | some result in results} if {
	resource := {"apiVersion": "v1", "kind": "ExternalSecret", "spec": spec}
	results := invalid_field_external_secret.deny with input.object as resource
}

fetching(target) := blamed({"dataFrom": [{"extract": {"key": "a"}}], "target": target})

test_it_fetches_something if {
	blamed({"data": []}) == {[]}
	blamed({"data": "[unknown]"}) == set()
}

test_the_policies_agree if {
	fetching({"deletionPolicy": "Delete", "creationPolicy": "Merge"}) == {["target", "deletionPolicy"]}
	fetching({"deletionPolicy": "Merge", "creationPolicy": "None"}) == {["target", "deletionPolicy"]}
	fetching({"deletionPolicy": "Merge", "creationPolicy": "Merge"}) == set()
	fetching({"deletionPolicy": "Delete"}) == set()
}

test_an_entry_extracts_or_finds if blamed({"dataFrom": [{"extract": {}, "find": {}}]}) == {["dataFrom", 0, "find"]}

test_keys_differ_where_they_are_retained if {
	twice := [{"secretKey": "a"}, {"secretKey": "a"}]

	blamed({"data": twice}) == {["data", 1, "secretKey"]}
	blamed({"data": twice, "target": {"deletionPolicy": "Delete"}}) == set()
}
