# METADATA
# title: A Deployment behind a Service that has one replica
# custom:
#   id: single-replica
#   subject: workload
package resilience.single_replica

warn contains result if {
	input.kind in {"Deployment", "Rollout"}
	input.replicas == 1
	is_number(input.services)
	input.services > 0

	# A claim that one node alone can mount allows no second replica.
	every claim in input.claims {
		shared(claim)
	}

	result := {
		"msg": "keeps only one replica, so its Service is down whenever that pod is",
		"help": "Run two replicas or more. Under an autoscaler, raise its minimum.",
		"path": "spec.replicas",
		"missing": true,
	}
}

shared(claim) if {
	some mode in claim.spec.accessModes
	mode in {"ReadWriteMany", "ReadOnlyMany"}
}
