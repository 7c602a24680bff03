# METADATA
# title: A PodDisruptionBudget that lets no pod be evicted
# custom:
#   id: blocked-eviction
#   subject: budget
package resilience.blocked_eviction

warn contains result if {
	input.replicas != 0

	result := {
		"msg": sprintf("%s, so no node with one of its pods can be drained", [block.reason]),
		"help": block.help,
		"path": ["spec", block.field],
	}
}

block := {"reason": "allows no pod to be unavailable", "field": "maxUnavailable", "help": allow_one} if {
	input.spec.maxUnavailable in {0, "0%"}
} else := {"reason": "demands every replica", "field": "minAvailable", "help": allow_one} if {
	demands_all(input.spec.minAvailable)
} else := {"reason": "states no number of pods", "field": "minAvailable", "help": allow_one} if {
	object.get(input.spec, "minAvailable", null) == null
	object.get(input.spec, "maxUnavailable", null) == null
} else := {"reason": reason, "field": "selector", "help": "Let one budget select each pod."} if {
	reason := sprintf("selects the pods of %s, as the budget %s does", [input.rival.workload, input.rival.budget])
}

allow_one := "Use maxUnavailable: 1, or run more replicas than the budget demands."

demands_all("100%") := true

demands_all(least) if {
	is_number(input.replicas)
	pods_of(least) >= input.replicas
}

pods_of(least) := least if is_number(least)

# The disruption controller rounds a share up.
pods_of(least) := ceil((to_number(trim_suffix(least, "%")) * input.replicas) / 100) if endswith(least, "%")
