package resilience.identical_probes_test

import data.resilience.identical_probes

results(given) := found if found := identical_probes.warn with input as given

probes(liveness) := {
	"kind": "Deployment",
	"container": {"livenessProbe": liveness, "readinessProbe": {"grpc": {"port": 1}}},
}

test_liveness_must_wait_longer_or_ask_otherwise if {
	count(results(probes({"grpc": {"port": 1}}))) == 1
	count(results(probes({"grpc": {"port": 1}, "failureThreshold": 6}))) == 0
	count(results(probes({"grpc": {"port": 2}}))) == 0
}
