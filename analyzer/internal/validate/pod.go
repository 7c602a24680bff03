package validate

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/podsecurity"
)

// PodOf reads the pod of a workload for Pod Security's checks. It is for a workload that need not be valid, so a value
// of a wrong type is left out.
func PodOf(workload *object.Object) podsecurity.Pod {
	pod := podsecurity.Pod{Pod: &corev1.Pod{}, Template: workload.PodTemplate()}
	decodeAside(workload, kinds.Newest, pod.Template.Get("metadata", "annotations"), &pod.Annotations)
	decodeAside(workload, kinds.Newest, pod.Template.Get("spec"), &pod.Spec)
	return pod
}
