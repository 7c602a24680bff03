# METADATA
# title: An ExternalSecret that its webhook refuses
# custom:
#   id: invalid-field
#   subject: custom-resource
#   kinds: [ExternalSecret]
#   only:
#     group: external-secrets.io
package rules.invalid_field_external_secret

import data.lib.operators

# The source is externalsecret_validator.go of external-secrets.

deny contains result if {
	is_object(operators.spec)
	not operators.has(operators.spec, "data")
	not operators.has(operators.spec, "dataFrom")
	not endswith(input.object.apiVersion, "/v1alpha1")

	result := operators.lacking(operators.refusal(
		"External Secrets",
		"it has neither data nor dataFrom",
		[],
		"Say what to fetch, under data or dataFrom.",
	))
}

deny contains result if {
	target := operators.spec.target
	[target.deletionPolicy, target.creationPolicy] in {["Delete", "Merge"], ["Delete", "None"], ["Merge", "None"]}

	result := operators.refusal(
		"External Secrets",
		sprintf("deletionPolicy %s contradicts creationPolicy %s", [target.deletionPolicy, target.creationPolicy]),
		["target", "deletionPolicy"],
		"Set creationPolicy to Owner, or deletionPolicy to Retain.",
	)
}

deny contains result if {
	some i, entry in operators.spec.dataFrom
	operators.states(entry, "extract")
	operators.states(entry, "find")

	result := operators.refusal(
		"External Secrets",
		"one entry of dataFrom has both extract and find",
		["dataFrom", i, "find"],
		"Make two entries of it. A dash may be missing before this key.",
	)
}

deny contains result if {
	object.get(operators.spec, ["target", "deletionPolicy"], "Retain") == "Retain"
	not endswith(input.object.apiVersion, "/v1alpha1")
	some i in operators.repeats(operators.spec.data, "secretKey")

	result := operators.refusal(
		"External Secrets",
		sprintf("it gives the secretKey %q twice", [operators.spec.data[i].secretKey]),
		["data", i, "secretKey"],
		"Rename one of the two, or remove it.",
	)
}
