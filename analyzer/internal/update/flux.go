package update

import (
	"regexp"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const fluxGroup = "kustomize.toolkit.fluxcd.io"

// flux is a Kustomization, as fluxcd/kustomize-controller's docs/spec/v1/kustomizations.md describes it.
// Its object may be nil.
type flux struct{ kustomization *object.Object }

// fluxSetting reports whether an object has one of the controller's settings, as an annotation or a label.
func fluxSetting(o *object.Object, name, wanted string) bool {
	return strings.EqualFold(o.FluxSetting(name), wanted)
}

func isLeftAlone(o *object.Object) bool {
	return fluxSetting(o, "ssa", "Ignore") || fluxSetting(o, "reconcile", "disabled")
}

func (f flux) method(o *object.Object) method {
	force := f.kustomization.Get("spec", "force")
	how := method{
		neverUpdates: isLeftAlone(o) || fluxSetting(o, "ssa", "IfNotPresent") || force.IsUnknown(),
		forces:       force.IsTrue() || fluxSetting(o, "force", "enabled"),
	}
	for ignore := range f.kustomization.Get("spec", "ignore").Items() {
		for pointer := range ignore.Get("paths").Items() {
			if mayTarget(ignore.Get("target"), o) {
				how.ignored = append(how.ignored, pointer.Text())
			}
		}
	}
	return how
}

// mayTarget holds a Kustomize selector's patterns against an object. Its labels and annotations are taken to fit.
func mayTarget(target *value.Node, o *object.Object) bool {
	for key, own := range map[string]string{"group": o.Group, "kind": o.Kind, "namespace": o.Namespace, "name": o.Name} {
		pattern := target.Get(key).Str()
		if matches, err := regexp.MatchString("^(?:"+pattern+")$", own); pattern != "" && err == nil && !matches {
			return false
		}
	}
	return true
}

func (f flux) onRemoval(o *object.Object) fate {
	switch prune := f.kustomization.Get("spec", "prune"); {
	case prune.IsUnknown():
		return fate{outcome: unpruned}
	case !prune.IsTrue():
		return keptAs(f.kustomization.String() + " does not prune")
	}
	return f.collect(o)
}

// collect is what the controller's garbage collection does with an object.
func (flux) collect(o *object.Object) fate {
	switch {
	case fluxSetting(o, "prune", "disabled"):
		return keptAs("it has " + fluxGroup + "/prune: disabled")
	case isLeftAlone(o):
		return keptAs("Flux is told to leave it alone")
	}
	return fate{outcome: deleted}
}

func (f flux) onDeletion(o *object.Object) fate {
	switch policy := f.kustomization.Get("spec", "deletionPolicy").Str(); {
	case f.kustomization.Get("spec", "suspend").IsTrue():
		return keptAs(f.kustomization.String() + " is suspended")
	case policy == "Orphan":
		return keptAs(f.kustomization.String() + " has deletionPolicy: Orphan")
	case policy == "Delete", policy == "WaitForTermination":
		return f.collect(o)
	}
	return f.onRemoval(o)
}

func (flux) howToReplace(*object.Object) string {
	return "give it the annotation " + fluxGroup + "/force: enabled"
}

func (flux) howToKeep() string {
	return "first deploy it with the annotation " + fluxGroup + "/prune: disabled"
}
