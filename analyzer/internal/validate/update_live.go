package validate

import (
	"cmp"
	"slices"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/kubernetes/pkg/api/service"
	"k8s.io/kubernetes/pkg/apis/batch"
	"k8s.io/kubernetes/pkg/apis/core"
)

// supplyClusterState adds to a stored object what allocators, admission and controllers would have. Where the
// cluster's choice is not known and the update states one, the cluster is taken to have made that very choice.
func supplyClusterState(live, wanted runtime.Object) {
	switch live := live.(type) {
	case *core.Service:
		supplyAddresses(live, wanted.(*core.Service))
	case *core.PersistentVolumeClaim:
		bind(live, wanted.(*core.PersistentVolumeClaim))
	case *core.Pod:
		schedule(live, wanted.(*core.Pod))
	case *batch.Job:
		start(live)
	case *apiextensions.CustomResourceDefinition:
		live.Status.AcceptedNames = live.Spec.Names
		live.Status.Conditions = []apiextensions.CustomResourceDefinitionCondition{
			{Type: apiextensions.Established, Status: apiextensions.ConditionTrue},
		}
	}
}

// anyAddress holds what the cluster is taken to have allocated, of each family.
var anyAddress = map[core.IPFamily]string{core.IPv4Protocol: "10.96.0.100", core.IPv6Protocol: "fd00::100"}

func supplyAddresses(live, wanted *core.Service) {
	if len(wanted.Spec.ClusterIPs) == 0 && wanted.Spec.ClusterIP != "" {
		wanted.Spec.ClusterIPs = []string{wanted.Spec.ClusterIP}
	}
	spec := &live.Spec
	if service.NeedsHealthCheck(live) {
		spec.HealthCheckNodePort = cmp.Or(spec.HealthCheckNodePort, wanted.Spec.HealthCheckNodePort)
	}
	allocate(live, true)
	if spec.Type == core.ServiceTypeExternalName {
		return
	}
	if len(spec.IPFamilies) == 0 {
		spec.IPFamilies = slices.Clone(wanted.Spec.IPFamilies)
	}
	spec.IPFamilyPolicy = cmp.Or(spec.IPFamilyPolicy, wanted.Spec.IPFamilyPolicy, new(core.IPFamilyPolicySingleStack))
	switch {
	case len(spec.ClusterIPs) > 0:
	case len(wanted.Spec.ClusterIPs) > 0 && wanted.Spec.ClusterIPs[0] != core.ClusterIPNone:
		spec.ClusterIPs = slices.Clone(wanted.Spec.ClusterIPs)
	case len(spec.IPFamilies) > 0:
		spec.ClusterIPs = []string{anyAddress[spec.IPFamilies[0]]}
	default:
		spec.ClusterIPs = []string{anyAddress[core.IPv4Protocol]}
	}
	spec.ClusterIP = spec.ClusterIPs[0]
}

// keepAllocated restores what an update omits, as patchAllocatedValues and normalizeClusterIPs do in Kubernetes'
// pkg/registry/core/service/storage, which does not export them. Node ports may change freely.
func keepAllocated(updated, live *core.Service) {
	spec, stored := &updated.Spec, &live.Spec
	if spec.Type != core.ServiceTypeExternalName {
		if spec.ClusterIP == "" {
			spec.ClusterIP = stored.ClusterIP
		}
		if len(spec.ClusterIPs) == 0 {
			spec.ClusterIPs = stored.ClusterIPs
		}
		if spec.ClusterIP != stored.ClusterIP && slices.Equal(spec.ClusterIPs, stored.ClusterIPs) {
			spec.ClusterIPs = []string{spec.ClusterIP}
		}
		if len(spec.IPFamilies) == 0 {
			spec.IPFamilies = stored.IPFamilies
		}
		spec.IPFamilyPolicy = cmp.Or(spec.IPFamilyPolicy, stored.IPFamilyPolicy)
		if spec.IPFamilyPolicy != nil && *spec.IPFamilyPolicy == core.IPFamilyPolicySingleStack {
			// The allocator releases the second address of a Service that goes back to one family.
			spec.ClusterIPs = spec.ClusterIPs[:min(len(spec.ClusterIPs), 1)]
			spec.IPFamilies = spec.IPFamilies[:min(len(spec.IPFamilies), 1)]
		}
	}
	if service.NeedsHealthCheck(updated) {
		spec.HealthCheckNodePort = cmp.Or(spec.HealthCheckNodePort, stored.HealthCheckNodePort, firstNodePort)
	}
}

// bind takes the claim's class to allow expansion, which only an admission plugin checks.
func bind(live, wanted *core.PersistentVolumeClaim) {
	live.Spec.StorageClassName = cmp.Or(live.Spec.StorageClassName, wanted.Spec.StorageClassName)
	live.Spec.VolumeName = cmp.Or(live.Spec.VolumeName, wanted.Spec.VolumeName, "volume")
	live.Status.Phase = core.ClaimBound
	live.Status.Capacity = live.Spec.Resources.Requests.DeepCopy()
}

func schedule(live, wanted *core.Pod) {
	spec := &live.Spec
	spec.NodeName = cmp.Or(spec.NodeName, wanted.Spec.NodeName)
	spec.Priority = cmp.Or(spec.Priority, wanted.Spec.Priority)
	if spec.ServiceAccountName == "" && wanted.Spec.ServiceAccountName == "default" {
		spec.ServiceAccountName = "default"
		spec.DeprecatedServiceAccount = "default" //nolint:staticcheck // Validation demands that the two agree.
	}
}

// start leaves a suspended Job unstarted, so that its scheduling may still change.
func start(job *batch.Job) {
	if job.Spec.Suspend != nil && *job.Spec.Suspend {
		job.Status.Conditions = []batch.JobCondition{{Type: batch.JobSuspended, Status: core.ConditionTrue}}
		return
	}
	job.Status.StartTime = new(metav1.Unix(1, 0))
}
