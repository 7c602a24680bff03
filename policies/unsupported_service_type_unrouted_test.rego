package rules.unsupported_service_type_unrouted_test

import data.rules.unsupported_service_type_unrouted as rule

findings(spec, allowed) := count(results) if {
	results := rule.deny with input as {"service": {"spec": spec}, "allowedServiceTypes": allowed}
}

test_only_the_listed_types_pass if {
	findings({"type": "NodePort"}, ["ClusterIP"]) == 1
	findings({"type": "NodePort"}, ["ClusterIP", "NodePort"]) == 0
}

test_no_type_means_cluster_ip if {
	findings({}, ["ClusterIP"]) == 0
	findings({}, ["LoadBalancer"]) == 1
}
