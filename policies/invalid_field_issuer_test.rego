package rules.invalid_field_issuer_test

import data.rules.invalid_field_issuer

blamed(spec) := {array.slice(result.path, 1, 9) | some result in results} if {
	resource := {"apiVersion": "v1", "kind": "Issuer", "spec": spec}
	results := invalid_field_issuer.deny with input.object as resource
}

test_an_issuer_has_one_type if {
	blamed({"selfSigned": {}, "ca": {"secretName": "a"}}) == {["selfSigned"]}
	blamed({"selfSigned": {}, "ca": null}) == set()
}
