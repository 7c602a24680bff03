package graph

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/world"
)

// A repository usually defines all of its projects, sources or stores, or none. This file tells one that holds only a few.

// link is the references from the objects of one kind to those of another.
type link struct{ from, to kinds.GroupKind }

// IsMostlyMadeElsewhere reports whether the objects of one kind name so many absent ones of another that something
// outside the input must make those. It answers only for the references that are a warning beside others.
func (s *Scope) IsMostlyMadeElsewhere(referrer, target kinds.GroupKind) bool {
	return s.others.graph.indexes.mostlyAbsent.Read(s.others.view, world.Kind(referrer), world.Kind(target))[link{referrer, target}]
}

// findMostlyAbsent counts names and not references, since one slip that is copied many times is still one slip.
func (g *Graph) findMostlyAbsent(units []*object.Unit) map[link]bool {
	const slip = 2
	defined := map[object.Key]bool{}
	named := map[link]map[string]bool{}
	for _, unit := range units {
		scope := g.scopes[unit]
		for _, o := range scope.ownObjects() {
			defined[object.Key{GroupKind: o.GroupKind, Name: o.Name}] = true
			for _, ref := range scope.expectedBesideOthers(o) {
				between := link{o.GroupKind, ref.GroupKind}
				if named[between] == nil {
					named[between] = map[string]bool{}
				}
				named[between][ref.name] = true
			}
		}
	}
	mostlyAbsent := map[link]bool{}
	for between, names := range named {
		absent := 0
		for name := range names {
			if !defined[object.Key{GroupKind: between.to, Name: name}] {
				absent++
			}
		}
		mostlyAbsent[between] = absent > max(slip, len(names)-absent)
	}
	return mostlyAbsent
}

// expectedBesideOthers lists an applied object's references to the targets that a repository defines all or none of.
func (s *Scope) expectedBesideOthers(o *object.Object) []*Reference {
	isExpected := func(edge *registry.Edge) bool { return edge.ExpectedBesideOthers }
	if s.unit.IsParked() || !slices.ContainsFunc(s.settings.Rows.EdgesFrom(o.GroupKind), isExpected) {
		return nil
	}
	return pick.Where(s.referencesIn(o), func(ref *Reference) bool {
		_, isInstalled := inEveryCluster(ref.query())
		return isExpected(ref.Edge) && IsKnown(ref.At) && !isInstalled
	})
}
