# METADATA
# title: A container that is restarted as soon as it is not ready
# custom:
#   id: identical-probes
#   subject: container
package resilience.identical_probes

import data.lib.pods

warn contains result if {
	pods.serving
	not input.init
	liveness := input.container.livenessProbe
	readiness := input.container.readinessProbe
	handler(liveness) == handler(readiness)
	not contains(json.marshal(handler(liveness)), pods.unknown)
	patience(liveness) <= patience(readiness)

	result := {
		"msg": "has one check for liveness and readiness, so it is restarted as soon as it is not ready",
		"help": "Give the liveness probe a simpler check, or a higher failureThreshold.",
		"path": "container.livenessProbe",
	}
}

handler(probe) := object.filter(probe, ["exec", "grpc", "httpGet", "tcpSocket"])

patience(probe) := object.get(probe, "periodSeconds", 10) * object.get(probe, "failureThreshold", 3)
