package rules.unsupported_service_type_test

import data.rules.unsupported_service_type

backend(controller, settings, spec) := {
	"referrer": {"kind": "Ingress", "metadata": {"name": "web"}},
	"service": {"metadata": {"name": "web"}, "spec": spec},
	"controller": {"name": controller, "settings": settings},
	"allowedServiceTypes": [],
}

severities(subject) := {object.get(result, "severity", "error") | some result in results} if {
	results := unsupported_service_type.deny with input as subject
}

portless := {"type": "LoadBalancer", "allocateLoadBalancerNodePorts": false, "ports": [{"port": 80}]}

external := {"type": "ExternalName"}

test_external_name_depends_on_the_controller if {
	every controller, want in {
		"alb": {"error"}, "gke": {"error"}, "target-group-binding": {"error"},
		"traefik": {"note"}, "contour": {"note"}, "gateway": {"note"}, "apiserver": {"note"},
		"ingress-nginx": set(), "istio": set(), "": set(),
	} {
		severities(backend(controller, {}, external)) == want
	}
}

test_traefik_gateway_refuses_external_name if {
	severities(backend("gateway", {"controllerName": "traefik.io/gateway-controller"}, external)) == {"error"}
}

test_instance_targets_need_a_node_port if {
	stated := {"targetType": "instance", "targetTypeFrom": "ingress"}

	severities(backend("alb", stated, {})) == {"error"}
	severities(backend("alb", stated, portless)) == {"error"}
	severities(backend("alb", stated, {"type": "NodePort"})) == set()
	severities(backend("alb", {"targetType": "instance", "targetTypeFrom": "default"}, {})) == {"warning"}
	severities(backend("alb", {"targetType": "ip"}, {"clusterIP": "None"})) == set()
}

test_gke_follows_the_neg_annotation if {
	plain := backend("gke", {}, {})

	severities(plain) == {"note"}
	every text, want in {
		`{"ingress": true}`: set(), `{"ingress": false}`: {"error"},
		`{"exposed_ports": {}}`: {"note"}, "[unknown]": set(),
	} {
		annotated := {"service": {"metadata": {"annotations": {"cloud.google.com/neg": text}}}}
		severities(object.union(plain, annotated)) == want
	}
}

test_headless_needs_endpoint_routing if {
	headless := {"clusterIP": "None"}

	severities(backend("apiserver", {}, headless)) == {"note"}
	severities(backend("traefik", {"nativeLB": "true"}, headless)) == {"error"}
	severities(backend("traefik", {"nativeLB": "false"}, headless)) == set()
}

test_a_teams_list_gives_one_finding if {
	subject := object.union(backend("alb", {}, external), {"allowedServiceTypes": ["ClusterIP"]})
	results := unsupported_service_type.deny with input as subject

	count(results) == 1
	some result in results
	contains(result.msg, "does not allow")
}
