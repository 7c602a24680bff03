package graph

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/object"
)

// MakersOf lists all that may make objects for a unit: its makers, and its operators' resources.
func MakersOf(unit *object.Unit) []object.Maker {
	makers := slices.Clone(unit.Makers)
	for _, o := range unit.Objects {
		if isOperatorResource(o) {
			makers = append(makers, object.Maker{Namespace: o.Namespace, What: o.String(), At: o.Span()})
		}
	}
	return makers
}
