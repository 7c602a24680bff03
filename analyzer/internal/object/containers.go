package object

import (
	"iter"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// PodSpec returns the spec of a workload's pods, or nil.
func (o *Object) PodSpec() *value.Node { return o.PodTemplate().Get("spec") }

// Containers yields the init containers of a pod's spec and then the others, as the kubelet starts them.
func Containers(podSpec *value.Node) iter.Seq[*value.Node] {
	return func(yield func(*value.Node) bool) {
		for _, list := range [...]string{"initContainers", "containers"} {
			for container := range podSpec.Get(list).Items() {
				if !yield(container) {
					return
				}
			}
		}
	}
}

// RunningContainers yields the containers that run as long as the pod does: the ordinary ones and the sidecars.
func RunningContainers(podSpec *value.Node) iter.Seq[*value.Node] {
	return func(yield func(*value.Node) bool) {
		for container := range podSpec.Get("containers").Items() {
			if !yield(container) {
				return
			}
		}
		for container := range podSpec.Get("initContainers").Items() {
			if container.Get("restartPolicy").Str() == "Always" && !yield(container) {
				return
			}
		}
	}
}

// SecuritySetting returns a field of a container's securityContext, or else that of its pod.
func SecuritySetting(podSpec, container *value.Node, key string) *value.Node {
	if own := container.Get("securityContext", key); own.IsSet() {
		return own
	}
	return podSpec.Get("securityContext", key)
}
