package graph

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// A misspelt field or kind is a fault of its own. The graph reads what the author meant, so that
// the references to such an object are not reported as well.

// Meant returns a map's field, or else one whose key is a typo of that key.
func Meant(holder *value.Node, key string) *value.Node {
	if field := holder.Get(key); field != nil {
		return field
	}
	for name, field := range holder.Fields() {
		// Most maps simply lack the field, so compare the first letters before the costly test.
		if name != "" && strings.EqualFold(name[:1], key[:1]) && nearmiss.Typo(name, key) {
			return field
		}
	}
	return nil
}

// withMeantKinds returns copies of the objects whose kind their built-in group lacks, under the kind that it resembles.
func withMeantKinds(objects []*object.Object) []*object.Object {
	meant := map[kinds.GroupKind]kinds.GroupKind{}
	var copies []*object.Object
	for _, o := range objects {
		if _, seen := meant[o.GroupKind]; !seen {
			meant[o.GroupKind] = meantKind(o.GroupKind)
		}
		if meant[o.GroupKind] != o.GroupKind {
			corrected := *o
			corrected.GroupKind = meant[o.GroupKind]
			copies = append(copies, &corrected)
		}
	}
	return copies
}

func meantKind(written kinds.GroupKind) kinds.GroupKind {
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
