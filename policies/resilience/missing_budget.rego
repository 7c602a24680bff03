# METADATA
# title: Replicas that no PodDisruptionBudget protects
# custom:
#   id: missing-budget
#   subject: workload
package resilience.missing_budget

import data.lib.pods

warn contains result if {
	pods.replicated
	input.budgets == 0

	result := {
		"msg": "has no PodDisruptionBudget, so draining nodes may evict all its pods at once",
		"help": "Add a PodDisruptionBudget with maxUnavailable: 1 that selects its pods.",
		"path": "metadata.name",
		"missing": true,
	}
}
