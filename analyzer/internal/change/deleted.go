package change

import (
	"cmp"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// definition is an object of a unit. Plain units join and split as files come and go, so their objects go by file.
type definition struct {
	in  string
	key object.Key
}

func definitionOf(o *object.Object, renamed map[string]string) definition {
	if o.Unit.Format != object.Manifest || o.Unit.Built {
		return definition{string(o.Unit.Format) + ":" + o.Unit.Name, o.Key()}
	}
	file := o.Root.Span().File()
	return definition{cmp.Or(renamed[file], file), o.Key()}
}

// MarkDeleted tells each later unit which objects the change took from it, or from a unit that lent them.
func MarkDeleted(later, earlier []*object.Unit, earlierGraph *graph.Graph, change *tree.Change) {
	remains := map[definition]bool{}
	// A build that fails applies nothing, and so deletes nothing.
	broken := map[string]bool{}
	for _, unit := range later {
		broken[unit.Name] = broken[unit.Name] || unit.Built && unit.Rendering() == object.NotRendered
		for _, o := range unit.Objects {
			remains[definitionOf(o, nil)] = true
		}
	}
	isRemoved := func(o *object.Object) bool {
		return o.Unit != nil && o.Name != "" && !remains[definitionOf(o, change.Renamed)] &&
			(!o.Unit.Built || !broken[o.Unit.Name])
	}
	if !slices.ContainsFunc(earlier, func(unit *object.Unit) bool { return slices.ContainsFunc(unit.Objects, isRemoved) }) {
		return
	}
	formerUnit := map[string]*object.Unit{}
	for _, unit := range earlier {
		for _, o := range unit.Objects {
			formerUnit[definitionOf(o, change.Renamed).in] = unit
		}
	}
	lost := map[*object.Unit][]*object.Object{}
	for _, unit := range earlier {
		lost[unit] = slices.DeleteFunc(objectsAndTargets(unit, earlierGraph.Scope(unit)), func(o *object.Object) bool {
			return !isRemoved(o)
		})
	}
	added := addedPossibleCreators(later, earlier)
	for _, unit := range later {
		present := make(map[object.Key]bool, len(unit.Objects))
		var former []*object.Unit
		for _, o := range unit.Objects {
			present[o.Key()] = true
			if was := formerUnit[definitionOf(o, nil).in]; was != nil && !slices.Contains(former, was) {
				former = append(former, was)
			}
		}
		for _, was := range former {
			for _, o := range lost[was] {
				if !present[o.Key()] && !mayBeMadeNow(o, unit, added) {
					present[o.Key()], unit.Deleted = true, append(unit.Deleted, o)
				}
			}
		}
	}
}

// objectsAndTargets lists a unit's objects, and the targets that it found in other units.
func objectsAndTargets(unit *object.Unit, scope *graph.Scope) []*object.Object {
	objects := slices.Clone(unit.Objects)
	for _, reference := range slices.Concat(scope.References(), scope.NamespaceReferences()) {
		for _, target := range reference.Targets {
			if target.Unit != unit {
				objects = append(objects, target)
			}
		}
	}
	return objects
}

func addedPossibleCreators(later, earlier []*object.Unit) map[*object.Unit][]object.PossibleCreator {
	known := map[[2]string]bool{}
	for _, unit := range earlier {
		for _, creator := range graph.PossibleCreatorsOf(unit) {
			known[[2]string{creator.Namespace, creator.What}] = true
		}
	}
	added := map[*object.Unit][]object.PossibleCreator{}
	for _, unit := range later {
		for _, creator := range graph.PossibleCreatorsOf(unit) {
			if !known[[2]string{creator.Namespace, creator.What}] {
				added[unit] = append(added[unit], creator)
			}
		}
	}
	return added
}

// mayBeMadeNow reports whether the change added something that may make the object in its place.
func mayBeMadeNow(o *object.Object, unit *object.Unit, added map[*object.Unit][]object.PossibleCreator) bool {
	for home, creators := range added {
		if slices.ContainsFunc(creators, func(creator object.PossibleCreator) bool {
			return creator.Namespace == o.Namespace || home == unit && (creator.Namespace == "" || o.NamespaceGuessed)
		}) {
			return true
		}
	}
	return false
}
