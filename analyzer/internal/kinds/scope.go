// Package kinds knows which built-in kinds exist, in which versions, and with or without a namespace.
package kinds

import (
	"slices"
	"strings"
)

// GroupKind identifies a kind. The API version plays no part in an object's identity.
type GroupKind struct{ Group, Kind string }

// Parse splits an apiVersion. The old extensions group is folded into the groups that took over
// its kinds, since the server held one object under both.
func Parse(apiVersion, kind string) GroupKind {
	group, _, hasGroup := strings.Cut(apiVersion, "/")
	switch {
	case !hasGroup:
		group = ""
	case group == "extensions" && (kind == "Ingress" || kind == "NetworkPolicy"):
		group = "networking.k8s.io"
	case group == "extensions" && kind == "PodSecurityPolicy":
		group = "policy"
	case group == "extensions":
		group = "apps"
	}
	return GroupKind{group, kind}
}

// The kinds that code asks for by name.
var (
	ConfigMap       = GroupKind{"", "ConfigMap"}
	Namespace       = GroupKind{"", "Namespace"}
	Claim           = GroupKind{"", "PersistentVolumeClaim"}
	Pod             = GroupKind{"", "Pod"}
	Secret          = GroupKind{"", "Secret"}
	Service         = GroupKind{"", "Service"}
	ServiceAccount  = GroupKind{"", "ServiceAccount"}
	CRD             = GroupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}
	DaemonSet       = GroupKind{"apps", "DaemonSet"}
	Deployment      = GroupKind{"apps", "Deployment"}
	StatefulSet     = GroupKind{"apps", "StatefulSet"}
	Job             = GroupKind{"batch", "Job"}
	Ingress         = GroupKind{"networking.k8s.io", "Ingress"}
	IngressClass    = GroupKind{"networking.k8s.io", "IngressClass"}
	StorageClass    = GroupKind{"storage.k8s.io", "StorageClass"}
	Rollout         = GroupKind{"argoproj.io", "Rollout"}
	Gateway         = GroupKind{GatewayGroup, "Gateway"}
	GatewayClass    = GroupKind{GatewayGroup, "GatewayClass"}
	ReferenceGrant  = GroupKind{GatewayGroup, "ReferenceGrant"}
	NetworkPolicy   = GroupKind{"networking.k8s.io", "NetworkPolicy"}
	HPA             = GroupKind{"autoscaling", "HorizontalPodAutoscaler"}
	VPA             = GroupKind{"autoscaling.k8s.io", "VerticalPodAutoscaler"}
	ScaledObject    = GroupKind{"keda.sh", "ScaledObject"}
	ServiceMonitor  = GroupKind{"monitoring.coreos.com", "ServiceMonitor"}
	PodMonitor      = GroupKind{"monitoring.coreos.com", "PodMonitor"}
	Prometheus      = GroupKind{"monitoring.coreos.com", "Prometheus"}
	PrometheusAgent = GroupKind{"monitoring.coreos.com", "PrometheusAgent"}
)

// The kinds of deployers.
var (
	FluxKustomization = GroupKind{"kustomize.toolkit.fluxcd.io", "Kustomization"}
	HelmRelease       = GroupKind{"helm.toolkit.fluxcd.io", "HelmRelease"}
	Application       = GroupKind{"argoproj.io", "Application"}
	ApplicationSet    = GroupKind{"argoproj.io", "ApplicationSet"}
)

// GatewayGroup is the API group of the Gateway API.
const GatewayGroup = "gateway.networking.k8s.io"

// builtInGroups maps each group that the API server serves itself to its kinds without a namespace.
var builtInGroups = map[string][]string{
	"": {"Namespace", "Node", "PersistentVolume", "ComponentStatus"},
	"admissionregistration.k8s.io": {
		"MutatingWebhookConfiguration", "ValidatingWebhookConfiguration", "MutatingAdmissionPolicy",
		"MutatingAdmissionPolicyBinding", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding",
	},
	"apiextensions.k8s.io":         {"CustomResourceDefinition"},
	"apiregistration.k8s.io":       {"APIService"},
	"apps":                         nil,
	"authentication.k8s.io":        {"TokenReview", "SelfSubjectReview"},
	"authorization.k8s.io":         {"SubjectAccessReview", "SelfSubjectAccessReview", "SelfSubjectRulesReview"},
	"autoscaling":                  nil,
	"batch":                        nil,
	"certificates.k8s.io":          {"CertificateSigningRequest", "ClusterTrustBundle"},
	"coordination.k8s.io":          nil,
	"discovery.k8s.io":             nil,
	"events.k8s.io":                nil,
	"flowcontrol.apiserver.k8s.io": {"FlowSchema", "PriorityLevelConfiguration"},
	"internal.apiserver.k8s.io":    {"StorageVersion"},
	"networking.k8s.io":            {"IngressClass", "IPAddress", "ServiceCIDR", "ClusterCIDR"},
	"node.k8s.io":                  {"RuntimeClass"},
	"policy":                       {"PodSecurityPolicy"},
	"rbac.authorization.k8s.io":    {"ClusterRole", "ClusterRoleBinding"},
	"resource.k8s.io":              {"DeviceClass", "ResourceSlice", "DeviceTaintRule", "ResourceClass"},
	"scheduling.k8s.io":            {"PriorityClass"},
	"storage.k8s.io":               {"StorageClass", "CSIDriver", "CSINode", "VolumeAttachment", "VolumeAttributesClass"},
	"storagemigration.k8s.io":      {"StorageVersionMigration"},
}

// BuiltIn reports whether the API server serves the kind's group without a CRD.
func (k GroupKind) BuiltIn() bool {
	_, builtIn := builtInGroups[k.Group]
	return builtIn
}

// BuiltInWithoutNamespace reports whether the kind is built in and cluster-wide. registry.Namespaced knows any kind.
func (k GroupKind) BuiltInWithoutNamespace() bool {
	return slices.Contains(builtInGroups[k.Group], k.Kind)
}
