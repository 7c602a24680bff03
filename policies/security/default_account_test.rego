package security.default_account_test

import data.security.default_account

results(given) := found if found := default_account.warn with input as given

off := {"automountServiceAccountToken": false}

test_an_account_of_its_own_is_enough if {
	count(results({"pod": {}})) == 1
	count(results({"pod": {"serviceAccountName": "default"}})) == 1
	count(results({"pod": {"serviceAccountName": "web"}})) == 0
}

test_the_pod_wins_over_its_account if {
	count(results({"pod": {}, "serviceAccount": off})) == 0
	count(results({"pod": {"automountServiceAccountToken": true}, "serviceAccount": off})) == 1
}
