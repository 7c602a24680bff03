# METADATA
# title: A workload that states its replicas although an autoscaler sets them
# custom:
#   id: autoscaled-replicas
#   subject: workload
package resilience.autoscaled_replicas

warn contains result if {
	input.autoscaled
	is_number(input.appliedReplicas)
	input.appliedReplicas > 0

	result := {
		"msg": "states its replicas under an autoscaler, so each apply undoes the scaling",
		"help": "Remove spec.replicas, and set the minimum in the autoscaler.",
		"path": "spec.replicas",
	}
}
