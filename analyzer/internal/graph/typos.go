package graph

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// A misspelt field or kind gets a finding of its own. The graph reads what the author meant, so that the references
// to such an object are not reported as well.

// withCorrectedKinds returns copies of the objects whose built-in group has no such kind. Each copy has the kind that
// the written one resembles.
func withCorrectedKinds(objects []*object.Object) []*object.Object {
	corrections := map[kinds.GroupKind]kinds.GroupKind{}
	var copies []*object.Object
	for _, o := range objects {
		if _, seen := corrections[o.GroupKind]; !seen {
			corrections[o.GroupKind] = correctKind(o.GroupKind)
		}
		if corrections[o.GroupKind] != o.GroupKind {
			corrected := *o
			corrected.GroupKind = corrections[o.GroupKind]
			copies = append(copies, &corrected)
		}
	}
	return copies
}

func correctKind(written kinds.GroupKind) kinds.GroupKind {
	isServed := func(api kinds.API) bool {
		return api.Kind == written.Kind && kinds.Parse(api.APIVersion, api.Kind) == written
	}
	if !written.BuiltIn() || slices.ContainsFunc(kinds.APIs(), isServed) {
		return written
	}
	for _, api := range kinds.APIs() {
		if api.Kind == written.Kind || nearmiss.Typo(api.Kind, written.Kind) {
			return kinds.Parse(api.APIVersion, api.Kind)
		}
	}
	return written
}
