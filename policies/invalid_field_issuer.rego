# METADATA
# title: An issuer that cert-manager refuses
# custom:
#   id: invalid-field
#   subject: custom-resource
#   kinds: [Issuer, ClusterIssuer]
#   only:
#     group: cert-manager.io
package rules.invalid_field_issuer

import data.lib.operators

# The source is internal/apis/certmanager/validation/issuer.go of cert-manager.

deny contains result if {
	count(types) > 1

	result := operators.refusal(
		"cert-manager",
		sprintf("it is of several types at once: %s", [concat(", ", types)]),
		[types[1]],
		"Keep one of them, and make an issuer of its own for each other.",
	)
}

types := [type |
	some type in ["acme", "ca", "selfSigned", "vault", "venafi"]
	operators.states(operators.spec, type)
]
