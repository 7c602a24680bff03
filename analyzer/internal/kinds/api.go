package kinds

import (
	"slices"
	"strings"
	"sync"
)

// API is a built-in kind in one version of its group, with the releases that have it. First is no
// earlier than Oldest, unless the API was gone by then.
type API struct {
	APIVersion, Kind string
	First, Last      Version
}

// In reports whether the version has the API, if only behind a flag.
func (a API) In(v Version) bool { return a.First <= v && v <= a.Last }

// Group is the group as written, which is empty for the core group.
func (a API) Group() string { return a.APIVersion[:max(0, strings.IndexByte(a.APIVersion, '/'))] }

// OnByDefault is false for alpha APIs, and for the beta APIs that came after 1.24, flow control aside.
func (a API) OnByDefault() bool {
	if strings.Contains(a.APIVersion, "beta") {
		return a.First <= Oldest || a.Group() == "flowcontrol.apiserver.k8s.io"
	}
	return !strings.Contains(a.APIVersion, "alpha")
}

// earlyRemovals are the APIs that were gone before the oldest target, which the generated table therefore lacks.
var earlyRemovals = [...]struct {
	goneIn            Version
	apiVersion, kinds string
}{
	{16, "apps/v1beta1", "ControllerRevision Deployment StatefulSet"},
	{16, "apps/v1beta2", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet"},
	{16, "extensions/v1beta1", "DaemonSet Deployment NetworkPolicy PodSecurityPolicy ReplicaSet"},
	{21, "batch/v2alpha1", "CronJob"},
	{22, "admissionregistration.k8s.io/v1beta1", "MutatingWebhookConfiguration ValidatingWebhookConfiguration"},
	{22, "apiextensions.k8s.io/v1beta1", "CustomResourceDefinition"},
	{22, "apiregistration.k8s.io/v1beta1", "APIService"},
	{22, "authentication.k8s.io/v1beta1", "TokenReview"},
	{
		22,
		"authorization.k8s.io/v1beta1",
		"LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview",
	},
	{22, "certificates.k8s.io/v1beta1", "CertificateSigningRequest"},
	{22, "coordination.k8s.io/v1beta1", "Lease"},
	{22, "extensions/v1beta1", "Ingress"},
	{22, "networking.k8s.io/v1beta1", "Ingress IngressClass"},
	{22, "rbac.authorization.k8s.io/v1beta1", "ClusterRole ClusterRoleBinding Role RoleBinding"},
	{22, "scheduling.k8s.io/v1beta1", "PriorityClass"},
	{22, "storage.k8s.io/v1beta1", "CSIDriver CSINode StorageClass VolumeAttachment"},
	{25, "autoscaling/v2beta1", "HorizontalPodAutoscaler"},
	{25, "batch/v1beta1", "CronJob"},
	{25, "discovery.k8s.io/v1beta1", "EndpointSlice"},
	{25, "events.k8s.io/v1beta1", "Event"},
	{25, "node.k8s.io/v1beta1", "RuntimeClass"},
	{25, "policy/v1beta1", "PodDisruptionBudget PodSecurityPolicy"},
}

// APIs lists every built-in API, past and present. Callers must not change it.
var APIs = sync.OnceValue(func() []API {
	all := slices.Clone(recentAPIs[:])
	for _, removal := range earlyRemovals {
		for kind := range strings.FieldsSeq(removal.kinds) {
			all = append(all, API{removal.apiVersion, kind, 0, removal.goneIn - 1})
		}
	}
	return all
})
