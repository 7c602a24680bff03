package deployer

import (
	"cmp"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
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

// obstacle says why a source is not rendered, where no fetch would help. It ends a sentence, after "because".
type obstacle string

func (o obstacle) Error() string { return string(o) }

const (
	unknownAddress    obstacle = "its address or version is not known, or klint cannot fetch from such an address"
	unknownPath       obstacle = "its path is only known when it is applied"
	unknownValuesFile obstacle = "one of its values files is not at hand"
)

// notAtHand is the result for a source that cannot be rendered from this repository.
func notAtHand(o *object.Object, why obstacle) Result { return Refused(o, notRendered(o, string(why))) }

// Refused is the result for a deployer that is not followed. The fault says why.
func Refused(o *object.Object, fault finding.Finding) Result {
	return Result{Creators: []object.PossibleCreator{creatorOf(o)}, Faults: []finding.Finding{fault}}
}

// AllRemote takes the sources of all the deployers among the objects as not at hand.
func AllRemote(objects []*object.Object) (creators []object.PossibleCreator, notes []finding.Finding) {
	for _, o := range objects {
		if Is(o) {
			creators = append(creators, creatorOf(o))
			notes = append(notes, notRendered(o, "klint follows a source only from a file of a repository"))
		}
	}
	return creators, notes
}

// notRendered is the note for a deployer whose source klint does not have.
func notRendered(o *object.Object, why string) finding.Finding {
	message := creatorOf(o).What + " was not checked, because " + why
	fault := object.Fault{Object: o, At: o.Get("metadata", "name"), Message: message, Help: pipeItIn}
	return fault.Finding(finding.RenderFailed, finding.Note)
}
