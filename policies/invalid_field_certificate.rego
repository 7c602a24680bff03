# METADATA
# title: A Certificate that cert-manager refuses
# custom:
#   id: invalid-field
#   subject: custom-resource
#   kinds: [Certificate]
#   only:
#     group: cert-manager.io
package rules.invalid_field_certificate

import data.lib.operators

# The source is internal/apis/certmanager/validation/certificate.go of cert-manager.

deny contains result if {
	is_object(operators.spec)
	every field in identities {
		not operators.has(operators.spec, field)
	}

	result := operators.lacking(operators.refusal(
		"cert-manager",
		"it has no name or address",
		[],
		"Set dnsNames, or one of commonName, ipAddresses, uris, emailAddresses and otherNames.",
	))
}

deny contains result if {
	is_string(operators.spec.commonName)
	count(hex.encode(operators.spec.commonName)) > 2 * 64

	result := operators.refusal(
		"cert-manager",
		"its commonName is longer than 64 bytes",
		["commonName"],
		"Remove commonName, and list the name under dnsNames.",
	)
}

deny contains result if {
	duration < time.parse_duration_ns("1h")

	result := operators.refusal(
		"cert-manager",
		sprintf("its duration, %s, is under an hour", [written_duration]),
		["duration"],
		"Give it 1h or more. The unit m means minutes.",
	)
}

deny contains result if {
	time.parse_duration_ns(operators.spec.renewBefore) < time.parse_duration_ns("5m")

	result := operators.refusal(
		"cert-manager",
		sprintf("its renewBefore, %s, is under five minutes", [operators.spec.renewBefore]),
		["renewBefore"],
		"Give it 5m or more, or remove it to renew after two thirds of the duration.",
	)
}

deny contains result if {
	time.parse_duration_ns(operators.spec.renewBefore) >= duration

	result := operators.refusal(
		"cert-manager",
		sprintf("its renewBefore, %s, is not below its duration, %s", [operators.spec.renewBefore, written_duration]),
		["renewBefore"],
		"Shorten renewBefore, or set a longer duration. The default duration is 2160h.",
	)
}

deny contains result if {
	operators.spec.privateKey.algorithm == "ECDSA"
	is_number(operators.spec.privateKey.size)
	not operators.spec.privateKey.size in {0, 256, 384, 521}

	result := operators.refusal(
		"cert-manager",
		sprintf("an ECDSA key cannot have the size %v", [operators.spec.privateKey.size]),
		["privateKey", "size"],
		"Use 256, 384 or 521.",
	)
}

deny contains result if {
	object.get(operators.spec.privateKey, "algorithm", "RSA") == "RSA"
	is_number(operators.spec.privateKey.size)
	operators.spec.privateKey.size > 0
	operators.spec.privateKey.size != max([2048, min([operators.spec.privateKey.size, 8192])])

	result := operators.refusal(
		"cert-manager",
		sprintf("an RSA key cannot have the size %v", [operators.spec.privateKey.size]),
		["privateKey", "size"],
		"Use 2048 to 8192, or set the algorithm to ECDSA.",
	)
}

# The source of this one is pkg/controller/certificaterequests/acme/acme.go.
deny contains result if {
	count(input.issuers) > 0
	operators.has(operators.spec, "commonName")
	not may_be_listed(operators.spec.commonName)
	every issuer in input.issuers {
		is_object(issuer.spec.acme)
	}

	result := operators.refusal(
		"cert-manager",
		sprintf("its issuer uses ACME, and its commonName %q is not among its dnsNames", [operators.spec.commonName]),
		["commonName"],
		"Add the name to dnsNames, or remove commonName.",
	)
}

identities := [
	"commonName", "literalSubject", "dnsNames", "ipAddresses", "uris", "emailAddresses", "otherNames",
	# These two are the names of versions before v1.
	"uriSANs", "emailSANs",
]

written_duration := object.get(operators.spec, "duration", "2160h")

duration := time.parse_duration_ns(written_duration)

may_be_listed(name) if {
	some field in ["dnsNames", "ipAddresses"]
	walk(operators.spec[field], [_, listed])
	listed in {name, "[unknown]", "[secret]"}
}
