package validate

import (
	"cmp"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/apis/apps"
	"k8s.io/kubernetes/pkg/apis/batch"
	"k8s.io/kubernetes/pkg/apis/core"
	coreconversion "k8s.io/kubernetes/pkg/apis/core/v1"
)

// requests lists the creation of the object, and of the pods and claims that its controller makes.
func (ov *objectValidator) requests(kind schema.GroupVersionKind, created runtime.Object) []*admissionRequest {
	var requests []*admissionRequest
	// What a server has stored is not created again, but its pods are.
	if !ov.wasStored() {
		requests = append(requests, &admissionRequest{objectValidator: ov, kind: kind, created: created})
	}
	root := ov.object.Root
	if pod := ov.podMadeBy(kind, created); pod != nil {
		requests = append(requests, &admissionRequest{
			objectValidator: ov,
			kind:            corev1.SchemeGroupVersion.WithKind("Pod"),
			created:         pod,
			written:         parsePath(root.PathTo(ov.object.PodTemplate()).Exact, root),
		})
	}
	if set, isSet := created.(*apps.StatefulSet); isSet {
		for i, template := range set.Spec.VolumeClaimTemplates {
			claim := template.DeepCopy()
			claim.Name = template.Name + "-" + set.Name + "-0"
			claim.Namespace = set.Namespace
			if set.Spec.Selector != nil {
				claim.Labels = labels.Merge(claim.Labels, set.Spec.Selector.MatchLabels)
			}
			requests = append(requests, &admissionRequest{
				objectValidator: ov,
				kind:            corev1.SchemeGroupVersion.WithKind("PersistentVolumeClaim"),
				created:         claim,
				written:         append(keys("spec", "volumeClaimTemplates"), step{index: i, item: true}),
			})
		}
	}
	return requests
}

// podTemplateOf returns a copy of a workload's template, or nil if it has none that can be read.
func (ov *objectValidator) podTemplateOf(created runtime.Object) *corev1.PodTemplateSpec {
	var internal *core.PodTemplateSpec
	template := &corev1.PodTemplateSpec{}
	switch workload := created.(type) {
	case *apps.Deployment:
		internal = &workload.Spec.Template
	case *apps.StatefulSet:
		internal = &workload.Spec.Template
	case *apps.DaemonSet:
		internal = &workload.Spec.Template
	case *apps.ReplicaSet:
		internal = &workload.Spec.Template
	case *batch.Job:
		internal = &workload.Spec.Template
	case *batch.CronJob:
		internal = &workload.Spec.JobTemplate.Spec.Template
	case *core.ReplicationController:
		internal = workload.Spec.Template
	case *unstructured.Unstructured:
		// Nothing has read the template of a custom kind as one yet.
		written := ov.object.PodTemplate()
		if written.IsSet() && decodeAside(ov.object, ov.version, written, template) {
			return template
		}
	}
	if internal == nil || coreconversion.Convert_core_PodTemplateSpec_To_v1_PodTemplateSpec(internal.DeepCopy(), template, nil) != nil {
		return nil
	}
	return template
}

// podMadeBy returns a pod of the workload as admission meets it, or nil.
func (ov *objectValidator) podMadeBy(kind schema.GroupVersionKind, workload runtime.Object) *core.Pod {
	template := ov.podTemplateOf(workload)
	if template == nil || len(template.Spec.Containers) == 0 {
		return nil
	}
	pod := &corev1.Pod{ObjectMeta: template.ObjectMeta, Spec: template.Spec}
	pod.GenerateName = ov.object.Name + "-"
	pod.Name = pod.GenerateName + generatedSuffix
	pod.Namespace = cmp.Or(ov.object.Namespace, metav1.NamespaceDefault)
	pod.OwnerReferences = []metav1.OwnerReference{podOwner(kind, ov.object.Name)}
	pod.Spec.ServiceAccountName = cmp.Or(pod.Spec.ServiceAccountName, pod.Spec.DeprecatedServiceAccount, "default")
	if set, isSet := workload.(*apps.StatefulSet); isSet {
		for _, claim := range set.Spec.VolumeClaimTemplates {
			mountClaim(pod, claim.Name, claim.Name+"-"+set.Name+"-0")
		}
	}
	coreconversion.SetObjectDefaults_Pod(pod)
	internal := &core.Pod{}
	if coreconversion.Convert_v1_Pod_To_core_Pod(pod, internal, nil) != nil {
		return nil
	}
	return internal
}

func podOwner(kind schema.GroupVersionKind, name string) metav1.OwnerReference {
	switch kind.Kind {
	case "Deployment", "Rollout":
		kind = schema.GroupVersionKind{Group: "apps", Version: "v1", Kind: "ReplicaSet"}
	case "CronJob", "ScaledJob":
		kind = schema.GroupVersionKind{Group: "batch", Version: "v1", Kind: "Job"}
	}
	return *metav1.NewControllerRef(&metav1.ObjectMeta{Name: name, UID: madeUpUID}, kind)
}

// mountClaim gives a pod the volume for one of its StatefulSet's claims, in place of any with that name.
func mountClaim(pod *corev1.Pod, name, claim string) {
	volume := corev1.Volume{Name: name}
	volume.PersistentVolumeClaim = &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim}
	if i := slices.IndexFunc(pod.Spec.Volumes, func(other corev1.Volume) bool { return other.Name == name }); i >= 0 {
		pod.Spec.Volumes[i] = volume
	} else {
		pod.Spec.Volumes = append(pod.Spec.Volumes, volume)
	}
}

// externalPod returns a copy of the request's pod in the type that clients know, or nil if the request is for no pod.
func (r *admissionRequest) externalPod() *corev1.Pod {
	internal, isPod := r.created.(*core.Pod)
	pod := &corev1.Pod{}
	if !isPod || coreconversion.Convert_core_Pod_To_v1_Pod(internal.DeepCopy(), pod, nil) != nil {
		return nil
	}
	return pod
}

// external returns the request's object in a version of its API.
func (r *admissionRequest) external(kind schema.GroupVersionKind) (runtime.Object, error) {
	var converted runtime.Object
	// The core group is not in the scheme yet where no object of it has been judged.
	switch created := r.created.(type) {
	case *unstructured.Unstructured:
		if r.basis != byMetadata {
			return created, nil
		}
		// Without a schema, only the metadata has been read so far.
		content := plain(r.object.Root).(map[string]any)
		content["metadata"] = created.Object["metadata"]
		return &unstructured.Unstructured{Object: content}, nil
	case *core.Pod:
		pod := &corev1.Pod{}
		converted = pod
		if err := coreconversion.Convert_core_Pod_To_v1_Pod(created, pod, nil); err != nil {
			return nil, err
		}
	case *core.PersistentVolumeClaim:
		claim := &corev1.PersistentVolumeClaim{}
		converted = claim
		if err := coreconversion.Convert_core_PersistentVolumeClaim_To_v1_PersistentVolumeClaim(created, claim, nil); err != nil {
			return nil, err
		}
	default:
		return legacyscheme.Scheme.ConvertToVersion(created, kind.GroupVersion())
	}
	converted.GetObjectKind().SetGroupVersionKind(kind)
	return converted, nil
}
