package resilience.single_replica_test

import data.resilience.single_replica

results(given) := found if found := single_replica.warn with input as given

mounting(claims) := {"kind": "Deployment", "replicas": 1, "services": 1, "claims": claims}

test_a_claim_for_one_node_excuses_it if {
	count(results(mounting([]))) == 1
	count(results(mounting([{"spec": {"accessModes": ["ReadWriteMany"]}}]))) == 1
	count(results(mounting([{"spec": {"accessModes": ["ReadWriteOnce"]}}]))) == 0
	count(results(mounting([null]))) == 0
}
