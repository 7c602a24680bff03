package manifest

import (
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// LooksWhole reports whether an object has the parts that a patch has no reason to repeat.
func LooksWhole(o *object.Object) bool {
	if o.GroupKind == kinds.Service {
		return o.Get("spec", "selector").IsSet() && o.Get("spec", "ports").IsSet()
	}
	pod := o.PodTemplate().Get("spec")
	for container := range pod.Get("containers").Items() {
		if !container.Get("image").IsSet() {
			return false
		}
	}
	return pod.Get("containers").Len() > 0 && (o.Get("spec", "selector").IsSet() || pod.Get("restartPolicy").IsSet())
}
