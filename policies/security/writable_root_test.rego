package security.writable_root_test

import data.security.writable_root

results(given) := found if found := writable_root.warn with input as given

test_it_is_writable_unless_stated if {
	count(results({"securityContext": {}})) == 1
	count(results({"securityContext": {"readOnlyRootFilesystem": true}})) == 0
	count(results({"securityContext": {}, "pod": {"os": {"name": "windows"}}})) == 0
}
