package security.root_user_test

import data.security.root_user

results(given) := found if found := root_user.warn with input as given

test_root_is_stated_or_possible if {
	count(results({"securityContext": {"runAsUser": 0}})) == 1
	count(results({"securityContext": {}})) == 1
	count(results({"securityContext": {"runAsNonRoot": false}})) == 1
}

test_either_setting_is_enough if {
	count(results({"securityContext": {"runAsUser": 101}})) == 0
	count(results({"securityContext": {"runAsNonRoot": true}})) == 0
}
