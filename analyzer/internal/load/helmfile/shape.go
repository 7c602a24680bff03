package helmfile

import (
	"fmt"
	"iter"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// hasKind reports whether a value has the type that Helmfile wants, and reports the fault if it surely has another.
func (s *state) hasKind(node *value.Node, kind value.Kind, what string) bool {
	if node.Kind() != kind && !node.IsUnknown() {
		wanted := map[value.Kind]string{value.Map: "a map", value.List: "a list", value.String: "a string"}[kind]
		s.report(build.Failure(node.Span(), fmt.Sprintf("%s must be %s, so Helmfile cannot read this", what, wanted),
			"Check the indentation and the dashes."))
	}
	return node.Kind() == kind
}

// items yields the entries of a list. If the whole list is unknown, it yields that one unknown value.
func (s *state) items(holder *value.Node, key string) iter.Seq[*value.Node] {
	list := holder.Get(key)
	if list.IsUnknown() {
		return slices.Values([]*value.Node{list})
	}
	if list.IsSet() {
		s.hasKind(list, value.List, key)
	}
	return list.Items()
}

// checkKeys reports misspelt keys, which Helmfile refuses. Any other unknown key may be of a newer Helmfile.
func (s *state) checkKeys(holder *value.Node, known []string) {
	for key, field := range holder.Fields() {
		meant := slices.IndexFunc(known, func(other string) bool { return nearmiss.Typo(key, other) })
		if meant >= 0 && !slices.Contains(known, key) && holder.Get(known[meant]) == nil {
			s.report(build.Failure(field.KeySpan(), fmt.Sprintf("Helmfile has no key %q, and refuses the file", field.ShownKey()),
				fmt.Sprintf("Did you mean %q?", known[meant])))
		}
	}
}
