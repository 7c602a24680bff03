# METADATA
# title: A pod that mounts the token of its namespace's default account
# custom:
#   id: default-account
#   subject: workload
package security.default_account

import data.lib.pods

warn contains result if {
	not has_own_account
	mounts_token

	result := {
		"msg": "mounts the token of the ServiceAccount \"default\", which the whole namespace shares",
		"help": "Give it a ServiceAccount of its own, or set automountServiceAccountToken: false.",
		"path": "pod.serviceAccountName",
		"missing": true,
	}
}

has_own_account if is_own(input.pod.serviceAccountName)

has_own_account if is_own(input.pod.serviceAccount)

is_own(name) if not name in {"", "default", null}

mounts_token if input.pod.automountServiceAccountToken == true

# The pod's own setting wins over that of its account.
mounts_token if {
	not turned_off_by_pod
	not turned_off_by_account
}

turned_off_by_pod if input.pod.automountServiceAccountToken in {false, pods.unknown}

turned_off_by_account if input.serviceAccount.automountServiceAccountToken in {false, pods.unknown}
