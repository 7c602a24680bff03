package deployer

import (
	"cmp"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const pipeItIn = "To check it, render it yourself and pipe the output to `klint check -`."

// creatorOf stands for what a deployer makes from a source that is not at hand.
func creatorOf(o *object.Object) object.PossibleCreator {
	spec := o.Get("spec")
	made := object.PossibleCreator{What: "the source of " + o.String(), At: o.Span()}
	namespace := cmp.Or(
		spec.Get("targetNamespace"),
		spec.Get("destination", "namespace"),
		spec.Get("template", "spec", "destination", "namespace"),
	)
	made.Namespace = namespace.Str()
	takesChart := func(from *value.Node) bool { return from.Get("chart").IsSet() }
	made.Packaged = o.GroupKind == helmRelease || slices.ContainsFunc(argoSources(spec), takesChart)
	if o.GroupKind == helmRelease {
		made.What = "the chart of " + o.String()
		if !namespace.IsSet() {
			made.Namespace = statedNamespace(o)
		}
	}
	return made
}

// notAtHand is the result for a source that cannot be rendered from this repository.
func notAtHand(o *object.Object) Result { return Refused(o, NotRendered(o)) }

// Refused is the result for a deployer that is not followed. The fault says why.
func Refused(o *object.Object, fault finding.Finding) Result {
	return Result{Creators: []object.PossibleCreator{creatorOf(o)}, Faults: []finding.Finding{fault}}
}

// AllRemote takes the sources of all the deployers among the objects as not at hand.
func AllRemote(objects []*object.Object) (creators []object.PossibleCreator, notes []finding.Finding) {
	for _, o := range objects {
		if Is(o) {
			creators = append(creators, creatorOf(o))
			notes = append(notes, NotRendered(o))
		}
	}
	return creators, notes
}

// NotRendered is the note for a deployer whose source klint does not have.
func NotRendered(o *object.Object) finding.Finding {
	message := creatorOf(o).What + " was not checked, because it cannot be rendered from this repository alone"
	fault := rule.Fault{Object: o, At: o.Get("metadata", "name"), Message: message, Help: pipeItIn}
	return fault.Finding(finding.RenderFailed, finding.Note)
}
