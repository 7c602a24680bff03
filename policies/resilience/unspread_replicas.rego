# METADATA
# title: Replicas that may all run on one node
# custom:
#   id: unspread-replicas
#   subject: workload
package resilience.unspread_replicas

import data.lib.pods

warn contains result if {
	pods.replicated
	not spread

	result := {
		"msg": "does not spread its replicas, so one node may hold them all",
		"help": "Add topologySpreadConstraints on kubernetes.io/hostname, with the pod's own labels.",
		"path": "pod.topologySpreadConstraints",
		"missing": true,
	}
}

spread if {
	some term in terms
	selects_own_pods(term.labelSelector)
}

# Unknown values may match.
spread if contains(json.marshal(input.pod.affinity), pods.unknown)

spread if contains(json.marshal(input.pod.topologySpreadConstraints), pods.unknown)

spread if {
	count(terms) > 0
	contains(json.marshal(input.labels), pods.unknown)
}

terms contains term if some term in input.pod.topologySpreadConstraints

terms contains term if some term in anti_affinity.requiredDuringSchedulingIgnoredDuringExecution

terms contains weighted.podAffinityTerm if {
	some weighted in anti_affinity.preferredDuringSchedulingIgnoredDuringExecution
}

anti_affinity := input.pod.affinity.podAntiAffinity

selects_own_pods(selector) if {
	every key, label in object.get(selector, "matchLabels", {}) {
		input.labels[key] == label
	}
	every requirement in object.get(selector, "matchExpressions", []) {
		meets(requirement.operator, requirement)
	}
}

meets("In", requirement) if listed(requirement)

meets("NotIn", requirement) if not listed(requirement)

meets("Exists", requirement) if input.labels[requirement.key]

meets("DoesNotExist", requirement) if not input.labels[requirement.key]

listed(requirement) if input.labels[requirement.key] in requirement.values
