package validate

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// library holds the CRDs at hand, by the kind that they define.
type library struct {
	byKind  map[schema.GroupKind][]*definition
	byGroup map[string][]string
	// given is the unit of those under --crds.
	given *object.Unit
}

func newLibrary(given []*object.Object, units []*object.Unit) *library {
	l := &library{map[schema.GroupKind][]*definition{}, map[string][]string{}, &object.Unit{}}
	for _, crd := range given {
		// Validators share the given CRDs, and each gives them a unit of its own.
		l.given.Add(new(*crd))
	}
	for _, unit := range append([]*object.Unit{l.given}, units...) {
		for _, o := range unit.Objects {
			if kind, usable := o.Defines(); usable {
				l.add(schema.GroupKind(kind), o)
			}
		}
	}
	return l
}

func (l *library) add(kind schema.GroupKind, crd *object.Object) {
	copies := l.byKind[kind]
	if len(copies) == 0 {
		l.byGroup[kind.Group] = append(l.byGroup[kind.Group], kind.Kind)
	}
	// Overlays repeat their base's CRDs, which are compiled once all the same.
	for _, known := range copies {
		if known.crd.Get("spec").Equal(crd.Get("spec")) {
			known.units = append(known.units, crd.Unit)
			return
		}
	}
	l.byKind[kind] = append(copies, newDefinition(crd))
}

// find prefers the unit's own CRD, then one under --crds, then that of the nearest other unit. Of
// several that are equally near the largest comes first, as the likeliest to be the newest.
func (l *library) find(kind schema.GroupKind, from *object.Unit) []*definition {
	const own, given = 1 << 20, 1 << 19
	candidates := l.byKind[kind]
	if len(candidates) < 2 {
		return candidates
	}
	closeness := func(d *definition) (best int) {
		for _, unit := range d.units {
			switch unit {
			case from:
				return own
			case l.given:
				best = given
			default:
				best = max(best, tree.SharedFolders(unit.Dir, from.Dir))
			}
		}
		return best
	}
	nearest := closeness(slices.MaxFunc(candidates, func(a, b *definition) int { return cmp.Compare(closeness(a), closeness(b)) }))
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(d *definition) bool { return closeness(d) < nearest })
	slices.SortStableFunc(candidates, func(a, b *definition) int { return cmp.Compare(b.size(), a.size()) })
	return candidates
}

// isParkedElsewhere reports whether the only copies of a CRD lie in parked units that need not be the object's: the
// object is applied, or is an example beside another installation of the operator. Such a copy may be a stub, or old.
func (d *definition) isParkedElsewhere(o *object.Object) bool {
	comesWithObject := func(unit *object.Unit) bool { return unit.Built && unit == o.Unit.FirstGuess() }
	if slices.ContainsFunc(d.units, func(unit *object.Unit) bool { return !unit.IsParked() || comesWithObject(unit) }) {
		return false
	}
	file := d.crd.Span().File()
	isOperator := func(beside *object.Object) bool { return beside.Span().File() == file && beside.PodTemplate() != nil }
	isElsewhere := !tree.Within(o.Span().File(), d.crd.Unit.Dir)
	return !o.Unit.IsParked() || isElsewhere && slices.ContainsFunc(d.crd.Unit.Objects, isOperator)
}
