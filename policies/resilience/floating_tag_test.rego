package resilience.floating_tag_test

import data.resilience.floating_tag

results(given) := found if found := floating_tag.warn with input as given

test_no_tag_and_latest_float if {
	count(results({"container": {"image": "web"}})) == 1
	count(results({"container": {"image": "example.com:5000/web"}})) == 1
	count(results({"container": {"image": "example.com/web:latest"}})) == 1
}

test_versions_digests_and_placeholders_do_not if {
	count(results({"container": {"image": "web:1"}})) == 0
	count(results({"container": {"image": "web:latest@sha256:12"}})) == 0
	count(results({"container": {"image": "[unknown]"}})) == 0
	count(results({"container": {"image": "IMAGE"}})) == 0
}
