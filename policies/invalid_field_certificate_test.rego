package rules.invalid_field_certificate_test

import data.rules.invalid_field_certificate

blamed(spec) := {array.slice(result.path, 1, 9) | some result in results} if {
	resource := {"apiVersion": "v1", "kind": "Certificate", "spec": spec}
	results := invalid_field_certificate.deny with input.object as resource
}

named(fields) := blamed(object.union({"dnsNames": ["a.example"]}, fields))

test_a_certificate_has_a_name if {
	blamed({"secretName": "a", "dnsNames": []}) == {[]}
	blamed({"literalSubject": "CN=a"}) == set()
}

test_the_common_name_is_counted_in_bytes if {
	named({"commonName": concat("", ["a" | some _ in numbers.range(1, 64)])}) == set()
	named({"commonName": concat("", ["é" | some _ in numbers.range(1, 33)])}) == {["commonName"]}
}

test_durations if {
	named({"duration": "59m"}) == {["duration"]}
	named({"renewBefore": "4m"}) == {["renewBefore"]}
	named({"renewBefore": "2160h"}) == {["renewBefore"]}
	named({"renewBefore": "2160h", "duration": "8760h"}) == set()
	named({"renewBefore": "2160h", "duration": "[unknown]"}) == set()
}

test_key_sizes if {
	named({"privateKey": {"algorithm": "ECDSA", "size": 512}}) == {["privateKey", "size"]}
	named({"privateKey": {"size": 256}}) == {["privateKey", "size"]}
	named({"privateKey": {"algorithm": "ECDSA", "size": 521}}) == set()
	named({"privateKey": {"size": 4096}}) == set()
}

test_acme_needs_the_common_name_among_the_others if {
	acme := [{"spec": {"acme": {}}}]

	named({"commonName": "b.example"}) == {["commonName"]} with input.issuers as acme
	named({"commonName": "a.example"}) == set() with input.issuers as acme
	blamed({"commonName": "b.example", "dnsNames": ["[unknown]"]}) == set() with input.issuers as acme
	named({"commonName": "b.example"}) == set() with input.issuers as [{"spec": {"ca": {}}}]
	named({"commonName": "b.example"}) == set() with input.issuers as []
}
