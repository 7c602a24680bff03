package resilience.unspread_replicas_test

import data.resilience.unspread_replicas

results(given) := found if found := unspread_replicas.warn with input as given

spreading(selector) := {
	"replicas": 2,
	"labels": {"app": "web"},
	"pod": {"topologySpreadConstraints": [{"labelSelector": selector}]},
}

test_the_selector_must_fit_its_own_pods if {
	count(results(spreading({"matchLabels": {"app": "web"}}))) == 0
	count(results(spreading({"matchLabels": {"app": "cart"}}))) == 1
	count(results(spreading({"matchExpressions": [{"key": "app", "operator": "In", "values": ["web"]}]}))) == 0
	count(results(spreading({"matchExpressions": [{"key": "app", "operator": "NotIn", "values": ["web"]}]}))) == 1
}

test_one_replica_needs_none if {
	count(results({"replicas": 1, "pod": {}})) == 0
	count(results({"replicas": 2, "pod": {}})) == 1
}
