package graph

import (
	"slices"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
)

const (
	backendRule   = "orphaned-backend"
	referenceRule = "missing-reference"

	monitoringGroup = "monitoring.coreos.com"
	rbacGroup       = "rbac.authorization.k8s.io"
	admissionGroup  = "admissionregistration.k8s.io"
	certManager     = "cert-manager.io"
	traefikGroup    = "traefik.io"
	istioGroup      = "networking.istio.io"
)

// The kinds that rules ask for, beside those of package kinds.
var (
	ServiceMonitor  = kind(monitoringGroup, "ServiceMonitor")
	PodMonitor      = kind(monitoringGroup, "PodMonitor")
	Prometheus      = kind(monitoringGroup, "Prometheus")
	PrometheusAgent = kind(monitoringGroup, "PrometheusAgent")
	ReferenceGrant  = kind(kinds.GatewayGroup, "ReferenceGrant")
	NetworkPolicy   = kind("networking.k8s.io", "NetworkPolicy")
	HPA             = kind("autoscaling", "HorizontalPodAutoscaler")
	VPA             = kind("autoscaling.k8s.io", "VerticalPodAutoscaler")
	ScaledObject    = kind("keda.sh", "ScaledObject")

	role          = kind(rbacGroup, "Role")
	clusterRole   = kind(rbacGroup, "ClusterRole")
	issuer        = kind(certManager, "Issuer")
	clusterIssuer = kind(certManager, "ClusterIssuer")
	gatewayClass  = kind(kinds.GatewayGroup, "GatewayClass")
	priorityClass = kind("scheduling.k8s.io", "PriorityClass")
)

func kind(group, name string) kinds.GroupKind { return kinds.GroupKind{Group: group, Kind: name} }

func of(group string, names ...string) []kinds.GroupKind {
	all := make([]kinds.GroupKind, len(names))
	for i, name := range names {
		all[i] = kind(group, name)
	}
	return all
}

func only(one kinds.GroupKind) []kinds.GroupKind { return []kinds.GroupKind{one} }

var edges = sync.OnceValue(func() []*Edge {
	return slices.Concat(
		with(backendEdges(), func(e *Edge) { e.To, e.Rule, e.Shipped, e.sort = kinds.Service, backendRule, true, "backend" }),
		with(podEdges(), byName), with(namedEdges(), byName), selectorEdges())
})

func with(rows []*Edge, complete func(*Edge)) []*Edge {
	for _, row := range rows {
		complete(row)
	}
	return rows
}

func byName(e *Edge) {
	e.Rule = referenceRule
	switch {
	case e.sort != "":
	case e.To == kinds.ConfigMap || e.To == kinds.Secret:
		e.sort = "configuration"
	default:
		e.sort = e.To.Kind
	}
}

func gatewayRoutes() []kinds.GroupKind {
	return of(kinds.GatewayGroup, "HTTPRoute", "GRPCRoute", "TLSRoute", "TCPRoute", "UDPRoute")
}

func traefikRoutes() []kinds.GroupKind {
	return of(traefikGroup, "IngressRoute", "IngressRouteTCP", "IngressRouteUDP")
}

func backendEdges() []*Edge {
	const routes = "routes to"
	ingress, virtualService := only(kinds.Ingress), of(istioGroup, "VirtualService")
	openShift := []kinds.GroupKind{kind("route.openshift.io", "Route"), kind("", "Route")}
	mirroring := of(kinds.GatewayGroup, "HTTPRoute", "GRPCRoute")
	number, either := PortRule{Number: "port"}, PortRule{Number: "port", Name: "port"}
	https := PortRule{Number: "port", Default: 443}
	istio := PortRule{Number: "port.number"}
	return []*Edge{
		{From: ingress, Path: "spec.rules[].http.paths[]", Name: "backend.service.name", Port: PortRule{Number: "backend.service.port.number", Name: "backend.service.port.name"}, Verb: routes, refine: notAnAction},
		{From: ingress, Path: "spec.defaultBackend.service", Name: "name", Port: PortRule{Number: "port.number", Name: "port.name"}, Verb: "routes by default to", refine: notAnAction},
		{From: ingress, Path: "spec.rules[].http.paths[]", Name: "backend.serviceName", Port: PortRule{Number: "backend.servicePort", Name: "backend.servicePort"}, Verb: routes, refine: notAnAction},
		{From: ingress, Path: "spec.backend", Name: "serviceName", Port: PortRule{Number: "servicePort", Name: "servicePort"}, Verb: "routes by default to", refine: notAnAction},

		{From: gatewayRoutes(), Path: "spec.rules[].backendRefs[]", Name: "name", Namespace: "namespace", Port: number, Verb: routes, controller: Gateway, Granted: true, refine: onlyItsKind},
		{From: mirroring, Path: "spec.rules[].filters[].requestMirror.backendRef", Name: "name", Namespace: "namespace", Port: number, Verb: "mirrors to", controller: Gateway, Granted: true, refine: onlyItsKind},
		{From: mirroring, Path: "spec.rules[].backendRefs[].filters[].requestMirror.backendRef", Name: "name", Namespace: "namespace", Port: number, Verb: "mirrors to", controller: Gateway, Granted: true, refine: onlyItsKind},

		{From: of(admissionGroup, "ValidatingWebhookConfiguration", "MutatingWebhookConfiguration"), Path: "webhooks[].clientConfig.service", Name: "name", Namespace: "namespace", Port: https, Verb: "calls", controller: APIServer},
		{From: only(kinds.CRD), Path: "spec.conversion.webhook.clientConfig.service", Name: "name", Namespace: "namespace", Port: https, Verb: "converts through", controller: APIServer},
		{From: only(kinds.CRD), Path: "spec.conversion.webhookClientConfig.service", Name: "name", Namespace: "namespace", Port: https, Verb: "converts through", controller: APIServer},
		{From: of("apiregistration.k8s.io", "APIService"), Path: "spec.service", Name: "name", Namespace: "namespace", Port: https, Verb: "is served by", controller: APIServer},

		{From: traefikRoutes(), Path: "spec.routes[].services[]", Name: "name", Namespace: "namespace", Port: either, Verb: routes, controller: Traefik, refine: traefikService},
		{From: of(traefikGroup, "TraefikService"), Path: "spec.weighted.services[]", Name: "name", Namespace: "namespace", Port: either, Verb: routes, controller: Traefik, refine: traefikService},

		{From: virtualService, Path: "spec.http[].route[].destination", Name: "host", Port: istio, Verb: routes, controller: Istio, refine: istioHost},
		{From: virtualService, Path: "spec.http[].mirror", Name: "host", Port: istio, Verb: "mirrors to", controller: Istio, refine: istioHost},
		{From: virtualService, Path: "spec.tcp[].route[].destination", Name: "host", Port: istio, Verb: routes, controller: Istio, refine: istioHost},
		{From: virtualService, Path: "spec.tls[].route[].destination", Name: "host", Port: istio, Verb: routes, controller: Istio, refine: istioHost},

		{From: openShift, Path: "spec", Name: "to.name", Port: PortRule{Number: "port.targetPort", Name: "port.targetPort", OfPod: true}, Verb: routes, controller: OpenShift},
		{From: openShift, Path: "spec.alternateBackends[]", Name: "name", Port: PortRule{OfPod: true}, Verb: routes, controller: OpenShift, refine: routePort},

		{From: []kinds.GroupKind{kind("elbv2.k8s.aws", "TargetGroupBinding"), kind("eks.amazonaws.com", "TargetGroupBinding")}, Path: "spec.serviceRef", Name: "name", Port: either, Verb: "binds", controller: TargetGroupBinding},

		{From: of("projectcontour.io", "HTTPProxy"), Path: "spec.routes[].services[]", Name: "name", Port: number, Verb: routes, controller: Contour},
		{From: of("projectcontour.io", "HTTPProxy"), Path: "spec.tcpproxy.services[]", Name: "name", Port: number, Verb: routes, controller: Contour},
	}
}

func podEdges() []*Edge {
	rows := []*Edge{
		{Path: "volumes[].configMap", Name: "name", To: kinds.ConfigMap, Key: "items[].key", Volume: true, Verb: "mounts", refine: notReplacedByClaim},
		{Path: "volumes[].secret", Name: "secretName", To: kinds.Secret, Key: "items[].key", Volume: true, Verb: "mounts", refine: notReplacedByClaim},
		{Path: "volumes[].projected.sources[].configMap", Name: "name", To: kinds.ConfigMap, Key: "items[].key", Volume: true, Verb: "mounts"},
		{Path: "volumes[].projected.sources[].secret", Name: "name", To: kinds.Secret, Key: "items[].key", Volume: true, Verb: "mounts"},
		{Path: "volumes[].persistentVolumeClaim", Name: "claimName", To: kinds.Claim, Verb: "mounts", refine: notReplacedByClaim},
		{Path: "volumes[].ephemeral.volumeClaimTemplate.spec", Name: "storageClassName", To: kinds.StorageClass, Verb: "asks for"},
		{Name: "serviceAccountName", To: kinds.ServiceAccount, Verb: "runs as"},
		{Name: "serviceAccount", To: kinds.ServiceAccount, Verb: "runs as", refine: noNewerAccountField},
		{Path: "imagePullSecrets[]", Name: "name", To: kinds.Secret, Verb: "pulls its images with"},
		{Name: "priorityClassName", To: priorityClass, Verb: "asks for"},
		{Name: "runtimeClassName", To: kind("node.k8s.io", "RuntimeClass"), Verb: "asks for"},
	}
	for _, containers := range []string{"containers[]", "initContainers[]"} {
		rows = append(rows,
			&Edge{Path: containers + ".env[].valueFrom.configMapKeyRef", Name: "name", To: kinds.ConfigMap, Key: "key", Verb: "reads"},
			&Edge{Path: containers + ".env[].valueFrom.secretKeyRef", Name: "name", To: kinds.Secret, Key: "key", Verb: "reads"},
			&Edge{Path: containers + ".envFrom[].configMapRef", Name: "name", To: kinds.ConfigMap, Verb: "reads"},
			&Edge{Path: containers + ".envFrom[].secretRef", Name: "name", To: kinds.Secret, Verb: "reads"})
	}
	return rows
}

func namedEdges() []*Edge {
	const autoscaler, certificate = "autoscaler", "takes its certificate from"
	bindings, rollout := of(rbacGroup, "RoleBinding", "ClusterRoleBinding"), only(kinds.Rollout)
	rows := []*Edge{
		{From: only(kinds.Claim), Path: "spec", Name: "storageClassName", To: kinds.StorageClass, Verb: "asks for", refine: notStaticallyBound},
		{From: only(kinds.Claim), Path: "spec", Name: "volumeName", To: kind("", "PersistentVolume"), Verb: "binds"},
		{From: only(kinds.StatefulSet), Path: "spec.volumeClaimTemplates[].spec", Name: "storageClassName", To: kinds.StorageClass, Verb: "asks for", refine: notStaticallyBound},
		{From: only(kinds.StatefulSet), Path: "spec", Name: "serviceName", To: kinds.Service, Verb: "gets its pods' DNS names from"},
		{From: only(kinds.ServiceAccount), Path: "imagePullSecrets[]", Name: "name", To: kinds.Secret, Verb: "pulls images with"},

		{From: only(kinds.Ingress), Path: "spec.tls[]", Name: "secretName", To: kinds.Secret, Verb: certificate},
		{From: only(kinds.Ingress), Path: "spec", Name: "ingressClassName", To: kinds.IngressClass, Verb: "asks for"},
		{From: only(kinds.Gateway), Path: "spec.listeners[].tls.certificateRefs[]", Name: "name", Namespace: "namespace", To: kinds.Secret, Verb: certificate, Granted: true, refine: onlyItsKind},
		{From: only(kinds.Gateway), Path: "spec", Name: "gatewayClassName", To: gatewayClass, Verb: "asks for"},
		{From: gatewayRoutes(), Path: "spec.parentRefs[]", Name: "name", Namespace: "namespace", To: kinds.Gateway, Verb: "attaches to", refine: onlyItsKind},
		{From: of(traefikGroup, "IngressRoute"), Path: "spec.routes[].middlewares[]", Name: "name", Namespace: "namespace", To: kind(traefikGroup, "Middleware"), Verb: "uses", refine: notOfAnotherProvider},
		{From: of(traefikGroup, "IngressRouteTCP"), Path: "spec.routes[].middlewares[]", Name: "name", Namespace: "namespace", To: kind(traefikGroup, "MiddlewareTCP"), Verb: "uses", refine: notOfAnotherProvider},
		{From: traefikRoutes(), Path: "spec.routes[].services[]", Name: "name", Namespace: "namespace", To: kind(traefikGroup, "TraefikService"), Verb: "routes to", refine: traefikService},
		{From: of(traefikGroup, "IngressRoute", "IngressRouteTCP"), Path: "spec.tls", Name: "secretName", To: kinds.Secret, Verb: certificate},
		{From: of(certManager, "Certificate"), Path: "spec.issuerRef", Name: "name", To: issuer, Verb: "is issued by", refine: statedKind(issuer, clusterIssuer)},

		{From: only(HPA), Path: "spec.scaleTargetRef", Name: "name", To: kinds.Deployment, Verb: "scales", Shipped: true, sort: autoscaler, refine: statedWorkload},
		{From: only(VPA), Path: "spec.targetRef", Name: "name", To: kinds.Deployment, Verb: "sizes", Shipped: true, sort: autoscaler, refine: statedWorkload},
		{From: only(ScaledObject), Path: "spec.scaleTargetRef", Name: "name", To: kinds.Deployment, Verb: "scales", Shipped: true, sort: autoscaler, refine: statedWorkload},
		{From: rollout, Path: "spec.workloadRef", Name: "name", To: kinds.Deployment, Verb: "takes its pod template from", Shipped: true, sort: autoscaler, refine: statedWorkload},

		{From: bindings, Path: "roleRef", Name: "name", To: clusterRole, Verb: "grants", refine: statedKind(role, clusterRole)},
		{From: bindings, Path: "subjects[]", Name: "name", Namespace: "namespace", To: kinds.ServiceAccount, Verb: "grants its role to", sort: "subject", refine: isServiceAccount},
	}
	for _, field := range []string{"canary.stableService", "canary.canaryService", "blueGreen.activeService", "blueGreen.previewService"} {
		rows = append(rows, &Edge{From: rollout, Path: "spec.strategy", Name: field, To: kinds.Service, Verb: "steers", Shipped: true, sort: "backend"})
	}
	return rows
}

func selectorEdges() []*Edge {
	return []*Edge{
		{From: only(kinds.Service), Path: "spec", Selects: "selector", Plain: true, To: kinds.Pod, Rule: "orphaned-service", Verb: "selects", Shipped: true, sort: "service", refine: hasEndpointsFromPods},
		{From: only(ServiceMonitor), Path: "spec", Selects: "selector", To: kinds.Service, Rule: "orphaned-monitor", Verb: "scrapes", Shipped: true, sort: "monitor", refine: monitoredNamespaces},
		{From: only(PodMonitor), Path: "spec", Selects: "selector", To: kinds.Pod, Rule: "orphaned-monitor", Verb: "scrapes", Shipped: true, sort: "monitor", refine: monitoredNamespaces},
		{From: of("policy", "PodDisruptionBudget"), Path: "spec", Selects: "selector", To: kinds.Pod, Rule: selectorRule, Verb: "protects", Shipped: true, sort: "budget"},
		{From: only(NetworkPolicy), Path: "spec", Selects: "podSelector", To: kinds.Pod, Rule: selectorRule, Verb: "applies to", Shipped: true, sort: "policy"},
	}
}

const selectorRule = "orphaned-selector"
