package terraform

import (
	"reflect"
	"strings"
	"sync"

	admission "k8s.io/api/admissionregistration/v1"
	apps "k8s.io/api/apps/v1"
	autoscaling1 "k8s.io/api/autoscaling/v1"
	autoscaling2 "k8s.io/api/autoscaling/v2"
	batch "k8s.io/api/batch/v1"
	certificates "k8s.io/api/certificates/v1"
	core "k8s.io/api/core/v1"
	discovery "k8s.io/api/discovery/v1"
	extensions "k8s.io/api/extensions/v1beta1"
	networking "k8s.io/api/networking/v1"
	node "k8s.io/api/node/v1"
	policy "k8s.io/api/policy/v1"
	rbac "k8s.io/api/rbac/v1"
	scheduling "k8s.io/api/scheduling/v1"
	storage "k8s.io/api/storage/v1"
	registration "k8s.io/kube-aggregator/pkg/apis/apiregistration/v1"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// typedKind is the object that a typed resource makes. Its Go type gives the kind, and the shape of its fields.
type typedKind struct {
	apiVersion string
	shape      reflect.Type
}

// typedKinds are by the kind in lower case, which is the resource's type without prefix, suffix and underscores.
var typedKinds = sync.OnceValue(func() map[string]typedKind {
	all := map[string]typedKind{}
	for apiVersion, examples := range map[string][]any{
		"v1": {
			core.ConfigMap{}, core.LimitRange{}, core.Namespace{}, core.PersistentVolume{}, core.PersistentVolumeClaim{},
			core.Endpoints{}, //nolint:staticcheck // The provider still makes Endpoints.
			core.Pod{}, core.ReplicationController{}, core.ResourceQuota{}, core.Secret{}, core.Service{}, core.ServiceAccount{},
		},
		"admissionregistration.k8s.io/v1": {
			admission.MutatingWebhookConfiguration{}, admission.ValidatingWebhookConfiguration{}, admission.ValidatingAdmissionPolicy{},
		},
		"apiregistration.k8s.io/v1":    {registration.APIService{}},
		"apps/v1":                      {apps.DaemonSet{}, apps.Deployment{}, apps.StatefulSet{}},
		"autoscaling/v1":               {autoscaling1.HorizontalPodAutoscaler{}},
		"batch/v1":                     {batch.CronJob{}, batch.Job{}},
		"certificates.k8s.io/v1":       {certificates.CertificateSigningRequest{}},
		"discovery.k8s.io/v1":          {discovery.EndpointSlice{}},
		"networking.k8s.io/v1":         {networking.Ingress{}, networking.IngressClass{}, networking.NetworkPolicy{}},
		"node.k8s.io/v1":               {node.RuntimeClass{}},
		"policy/v1":                    {policy.PodDisruptionBudget{}},
		"rbac.authorization.k8s.io/v1": {rbac.ClusterRole{}, rbac.ClusterRoleBinding{}, rbac.Role{}, rbac.RoleBinding{}},
		"scheduling.k8s.io/v1":         {scheduling.PriorityClass{}},
		"storage.k8s.io/v1":            {storage.CSIDriver{}, storage.StorageClass{}},
	} {
		for _, example := range examples {
			shape := reflect.TypeOf(example)
			all[strings.ToLower(shape.Name())] = typedKind{apiVersion, shape}
		}
	}
	all["defaultserviceaccount"] = all["serviceaccount"]
	return all
})

// kindOf finds the kind of a typed resource or data source.
func kindOf(resourceType string, attributes *value.Node) (typedKind, bool) {
	name, isTyped := strings.CutPrefix(resourceType, "kubernetes_")
	kind, known := typedKinds()[strings.ReplaceAll(strings.TrimSuffix(name, "_v1"), "_", "")]
	newerAutoscaler := reflect.TypeFor[autoscaling2.HorizontalPodAutoscaler]()
	switch name {
	case "ingress":
		kind = typedKind{"extensions/v1beta1", reflect.TypeFor[extensions.Ingress]()}
	case "cron_job", "pod_disruption_budget", "csi_driver", "certificate_signing_request":
		kind.apiVersion += "beta1"
	case "horizontal_pod_autoscaler_v2", "horizontal_pod_autoscaler_v2beta2":
		kind, known = typedKind{"autoscaling/" + strings.TrimPrefix(name, "horizontal_pod_autoscaler_"), newerAutoscaler}, true
	case "horizontal_pod_autoscaler":
		if spec := firstBlock(attributes.Get("spec")); spec.Get("metric").Len() > 0 || spec.Get("behavior").Len() > 0 {
			kind = typedKind{"autoscaling/v2beta2", newerAutoscaler}
		}
	}
	return kind, isTyped && known
}

// irregular holds the attributes that are neither their field's name nor its singular. Each applies only where that field exists.
var irregular = map[string]string{
	"ceph_monitors": "monitors", "data_disk_uri": "diskURI", "endpoints_name": "endpoints", "rados_user": "user",
	"rbd_image": "image", "rbd_pool": "pool", "storage_provisioner": "provisioner", "strategy": "updateStrategy",
}

// inlined blocks have no field of their own, where the API has none of that name: their content is their parent's.
var inlined = []string{"persistent_volume_source", "label_selector"}

// serverSet fields are in every state, though nobody wrote them.
var serverSet = map[string][]string{"ObjectMeta": {"uid", "resourceVersion", "generation", "selfLink"}}

// zeroIsMeant lists the fields whose zero or false differs from leaving them out. For all others a state writes that for "unset".
var zeroIsMeant = []string{
	"allocateLoadBalancerNodePorts", "allowPrivilegeEscalation", "attachRequired", "automountServiceAccountToken", "enableServiceLinks",
	"backoffLimit", "fsGroup", "replicas", "runAsGroup", "runAsUser", "tolerationSeconds", "ttlSecondsAfterFinished",
}

// providerDefaults are what the provider fills in where the API has no default. They are by the name of the Go type.
var providerDefaults = map[string][]struct{ field, text string }{
	"HTTPIngressPath":                        {{"pathType", "ImplementationSpecific"}},
	"PodFailurePolicyOnPodConditionsPattern": {{"status", "True"}},
	"SeccompProfile":                         {{"type", "Unconfined"}},
	"SecretReference":                        {{"namespace", defaultNamespace}},
	"TopologySpreadConstraint":               {{"maxSkew", "1"}, {"whenUnsatisfiable", "DoNotSchedule"}},
}
