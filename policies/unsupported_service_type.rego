# METADATA
# title: A backend whose Service has a type that the controller in front of it cannot use
# custom:
#   id: unsupported-service-type
#   subject: backend
#   only:
#     controllers: [alb, apiserver, contour, gateway, gke, target-group-binding, traefik]
package rules.unsupported_service_type

import data.lib.names

# A team's own list comes first, so that one backend gets one finding.
deny contains result if {
	forbidden

	result := {
		"msg": sprintf("%s, a type that the configuration does not allow", [route]),
		"help": sprintf("Give the Service one of the allowed types: %s.", [concat(", ", input.allowedServiceTypes)]),
	}
}

deny contains result if {
	not forbidden

	result := {"msg": sprintf("%s, %s", [route, refusal.why]), "help": refusal.help, "severity": refusal.severity}
}

forbidden if {
	count(input.allowedServiceTypes) > 0
	not service_type in input.allowedServiceTypes
}

spec := object.get(input.service, "spec", {})

service_type := "ClusterIP" if {
	object.get(spec, "type", "") in {"", null}
} else := spec.type

shape := "headless" if {
	service_type == "ClusterIP"
	spec.clusterIP == "None"
} else := service_type

route := sprintf("%s routes to the %s Service %s", [names.of(input.referrer), shape, names.qualified(input.service)])

refusal := external_name[input.controller.name] if {
	service_type == "ExternalName"
} else := without_node_port if {
	input.controller.settings.targetType == "instance"
	lacks_node_port
} else := without_endpoint_group if {
	input.controller.name == "gke"
	service_type == "ClusterIP"
} else := without_cluster_ip if {
	shape == "headless"
}

no_pods := {
	"severity": "error",
	"why": "which has no pods for the load balancer to register, so it serves errors",
	"help": "Route to a Service with pods, such as a proxy for the external host.",
}

needs_setting(who, setting) := {
	"severity": "note",
	"why": sprintf("which %s refuses by default", [who]),
	"help": sprintf("That is fine if it runs with %s.", [setting]),
}

external_name["alb"] := no_pods

external_name["target-group-binding"] := no_pods

external_name["gke"] := no_pods

external_name["traefik"] := needs_setting("Traefik, from v2 on,", "allowExternalNameServices")

external_name["contour"] := needs_setting("Contour", "enableExternalNameService")

external_name["apiserver"] := {
	"severity": "note",
	"why": "which an API server with --enable-aggregator-routing cannot call",
	"help": "That is fine if the cluster runs without that flag. A webhook can also give the host in clientConfig.url.",
}

external_name["gateway"] := through_gateway

default through_gateway := {
	"severity": "note",
	"why": "which Gateway implementations are advised to refuse",
	"help": "That is fine if yours documents support for it.",
}

through_gateway := {
	"severity": "error",
	"why": "which Traefik's Gateway provider refuses, whatever its flags",
	"help": "Route to a Service with endpoints of its own.",
} if {
	input.controller.settings.controllerName == "traefik.io/gateway-controller"
}

lacks_node_port if service_type == "ClusterIP"

lacks_node_port if {
	service_type == "LoadBalancer"
	spec.allocateLoadBalancerNodePorts == false
	every port in spec.ports {
		not port.nodePort
	}
}

default without_node_port := {
	"severity": "error",
	"why": "which has no node port for the target type instance",
	"help": "Change the target type to ip, or make the Service a NodePort.",
}

without_node_port := {
	"severity": "warning",
	"why": "which has no node port for the load balancer's default target type, instance",
	"help": "Set alb.ingress.kubernetes.io/target-type: ip, or make the Service a NodePort.",
} if {
	# A flag of the controller, which is not in the input, can change the default.
	input.controller.settings.targetTypeFrom == "default"
}

neg := object.get(input.service, ["metadata", "annotations", "cloud.google.com/neg"], "{}")

without_endpoint_group := {
	"severity": "error",
	"why": "which GKE cannot use while its network endpoint groups are turned off",
	"help": `Set cloud.google.com/neg: '{"ingress": true}' on the Service, or make it a NodePort.`,
} if {
	json.unmarshal(neg).ingress == false
} else := {
	"severity": "note",
	"why": "which GKE can use only through network endpoint groups",
	"help": `Most clusters add the annotation themselves; to be sure, set cloud.google.com/neg: '{"ingress": true}'.`,
} if {
	not "ingress" in object.keys(json.unmarshal(neg))
}

without_cluster_ip := needs_setting("the API server", "--enable-aggregator-routing") if {
	input.controller.name == "apiserver"
} else := {
	"severity": "error",
	"why": "which has no cluster IP for Traefik's nativeLB to use",
	"help": "Turn nativeLB off, or give the Service a cluster IP.",
} if {
	input.controller.settings.nativeLB == "true"
}
