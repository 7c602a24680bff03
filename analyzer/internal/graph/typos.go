package graph

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// A misspelt field or kind gets a finding of its own. The graph reads what the author meant, so that the references
// to such an object are not reported as well.

// FieldOrTypo returns a map's field, or else one whose key is a typo of that key.
func FieldOrTypo(holder *value.Node, key string) *value.Node {
	if field := holder.Get(key); field != nil {
		return field
	}
	for name, field := range holder.Fields() {
		// Most maps simply lack the field, so the first letters are compared before the costly test.
		if name != "" && strings.EqualFold(name[:1], key[:1]) && nearmiss.Typo(name, key) {
			return field
		}
	}
	return nil
}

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
