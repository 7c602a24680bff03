# METADATA
# title: A Service whose protocols its load balancer cannot carry
# custom:
#   id: unsupported-service-type
#   kinds: [Service]
#   only:
#     having: metadata.annotations["service.beta.kubernetes.io/aws-load-balancer-type"]
package rules.unsupported_service_type_protocols

import data.lib.names

# The source is checkMixedProtocol of kubernetes/cloud-provider-aws. This is a warning, since a webhook of the AWS Load
# Balancer Controller may take the Service over.
warn contains result if {
	input.metadata.annotations["service.beta.kubernetes.io/aws-load-balancer-type"] == "nlb"
	input.spec.type == "LoadBalancer"
	not input.spec.loadBalancerClass
	protocols := [object.get(port, "protocol", "TCP") | some port in input.spec.ports]
	"TCP" in protocols

	result := {
		"msg": sprintf("%s has TCP and UDP ports, so AWS's cloud provider makes no load balancer for it", [names.of(input)]),
		"help": "Make one Service for each protocol, or give it to the AWS Load Balancer Controller with the type external.",
		"path": ["spec", "ports", min({i | some i, protocol in protocols; protocol == "UDP"}), "protocol"],
	}
}
