# METADATA
# title: A pod behind a Service that has no readiness probe
# custom:
#   id: missing-readiness
#   subject: workload
package resilience.missing_readiness

import data.lib.pods

warn contains result if {
	pods.serving
	is_number(input.services)
	input.services > 0
	not probed

	result := {
		"msg": "has no readiness probe, so its Service sends traffic to pods that are still starting",
		"help": "Add a readinessProbe to the container that answers the requests.",
		"path": "pod.containers",
		"missing": true,
	}
}

probed if {
	some container in input.pod.containers
	may_have_probe(container)
}

# A sidecar's probe counts for the pod too.
probed if {
	some container in input.pod.initContainers
	may_have_probe(container)
}

may_have_probe(container) if container.readinessProbe != null

may_have_probe(container) if container == pods.unknown
