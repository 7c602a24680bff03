package resilience.autoscaled_replicas_test

import data.resilience.autoscaled_replicas

results(given) := found if found := autoscaled_replicas.warn with input as given

test_both_must_meet if {
	count(results({"autoscaled": true, "appliedReplicas": 2})) == 1
	count(results({"autoscaled": true, "appliedReplicas": null})) == 0
	count(results({"autoscaled": false, "appliedReplicas": 2})) == 0
}
