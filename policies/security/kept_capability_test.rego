package security.kept_capability_test

import data.security.kept_capability

results(given) := found if found := kept_capability.warn with input as given

test_only_all_is_enough if {
	count(results({"securityContext": {"capabilities": {"drop": ["NET_RAW"]}}})) == 1
	count(results({"securityContext": {"capabilities": {"drop": ["all"]}}})) == 0
}

test_windows_has_none if {
	count(results({"securityContext": {}, "pod": {"os": {"name": "windows"}}})) == 0
}
