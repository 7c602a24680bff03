package validate

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kubernetes/pkg/api/service"
	"k8s.io/kubernetes/pkg/apis/core"
)

const firstNodePort, lastNodePort = 30000, 32767

// allocate stands in for the allocators, which need a store and run before a Service is validated.
// A Service that was stored has shown that its cluster's range of node ports holds its own.
func allocate(svc *core.Service, stored bool) (errs field.ErrorList) {
	spec, at := &svc.Spec, field.NewPath("spec")
	if spec.ClusterIP != "" && len(spec.ClusterIPs) == 0 {
		spec.ClusterIPs = []string{spec.ClusterIP}
	}
	checkRange := func(at *field.Path, port int32) {
		if port != 0 && !stored && (port < firstNodePort || port > lastNodePort) {
			errs = append(errs, field.Invalid(at, port, fmt.Sprintf("must be between %d and %d, %s", firstNodePort, lastNodePort, otherRange)))
		}
	}
	if spec.Type == core.ServiceTypeNodePort || spec.Type == core.ServiceTypeLoadBalancer {
		for i, port := range spec.Ports {
			checkRange(at.Child("ports").Index(i).Child("nodePort"), port.NodePort)
		}
	}
	if service.NeedsHealthCheck(svc) {
		if spec.HealthCheckNodePort == 0 {
			spec.HealthCheckNodePort = firstNodePort
		} else if slices.ContainsFunc(spec.Ports, func(port core.ServicePort) bool { return port.NodePort == spec.HealthCheckNodePort }) {
			errs = append(errs, field.Invalid(at.Child("healthCheckNodePort"), spec.HealthCheckNodePort, "must differ from each port's nodePort"))
		}
		checkRange(at.Child("healthCheckNodePort"), spec.HealthCheckNodePort)
	}
	singleStack := spec.ClusterIP != core.ClusterIPNone || len(spec.Selector) > 0
	if spec.IPFamilyPolicy != nil {
		singleStack = *spec.IPFamilyPolicy == core.IPFamilyPolicySingleStack
	}
	if singleStack && spec.Type != core.ServiceTypeExternalName && (len(spec.IPFamilies) == 2 || len(spec.ClusterIPs) == 2) {
		errs = append(
			errs,
			field.Required(at.Child("ipFamilyPolicy"), "must be 'RequireDualStack' or 'PreferDualStack' for two ipFamilies or clusterIPs"),
		)
	}
	return errs
}

const otherRange = "unless the API server was given another --service-node-port-range"
