package run

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/load"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// effect is what the units that a change edits show to the others.
type effect struct {
	// objects differ between the sides, or are on one only.
	objects    []*object.Object
	lostLabels map[graph.Label]bool
	// newWorkloads are named, as they may make their unit another's variant.
	newWorkloads []string
	// abandoned are the namespaces that lose a maker.
	abandoned []string
	// onMakers is true if the units' makers or unread text differ.
	onMakers bool
}

func effectOf(edited []*load.Pair) effect {
	e := effect{lostLabels: map[graph.Label]bool{}}
	for _, pair := range edited {
		e.addObjects(pair)
		kept, made := graph.LabelsIn(pair.After), namespacesMadeBy(pair.After)
		for label := range graph.LabelsIn(pair.Before) {
			e.lostLabels[label] = e.lostLabels[label] || !kept[label]
		}
		for namespace := range namespacesMadeBy(pair.Before) {
			if !made[namespace] && namespace != "" {
				e.abandoned = append(e.abandoned, namespace)
			}
		}
		e.onMakers = e.onMakers || !slices.EqualFunc(pair.Before, pair.After, haveEqualMakers)
	}
	return e
}

func (e *effect) addObjects(pair *load.Pair) {
	before, after := objectsByKey(pair.Before), objectsByKey(pair.After)
	for _, unit := range slices.Concat(pair.Before, pair.After) {
		for _, o := range unit.Objects {
			if !slices.EqualFunc(before[o.Key()], after[o.Key()], (*object.Object).Equal) {
				e.objects = append(e.objects, o)
			}
			if len(before) > 0 && before[o.Key()] == nil && o.PodTemplate() != nil && o.Name != "" {
				e.newWorkloads = append(e.newWorkloads, o.Name)
			}
		}
	}
}

// traces takes the units that are loaded of the earlier side.
func (e *effect) traces(earlier []*object.Unit) object.Traces {
	traces := graph.TracesOf(e.objects, e.lostLabels)
	traces.Namespaces = graph.NewlyInhabited(earlier, e.objects)
	for _, word := range slices.Concat(e.newWorkloads, e.abandoned) {
		traces.Clues = append(traces.Clues, []string{word})
	}
	return traces
}

func objectsByKey(units []*object.Unit) map[object.Key][]*object.Object {
	byKey := map[object.Key][]*object.Object{}
	for _, unit := range units {
		for _, o := range unit.Objects {
			byKey[o.Key()] = append(byKey[o.Key()], o)
		}
	}
	return byKey
}

func namespacesMadeBy(units []*object.Unit) map[string]bool {
	namespaces := map[string]bool{}
	for _, unit := range units {
		for _, maker := range graph.MakersOf(unit) {
			namespaces[maker.Namespace] = true
		}
	}
	return namespaces
}

func haveEqualMakers(a, b *object.Unit) bool {
	return slices.Equal(a.Unread, b.Unread) &&
		slices.EqualFunc(a.Makers, b.Makers, func(a, b object.Maker) bool { return a.Namespace == b.Namespace && a.What == b.What })
}
