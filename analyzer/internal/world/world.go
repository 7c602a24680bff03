// Package world is the only way from one unit to another. It records what the judging of each unit asked of the
// others, so that the result can be used again for as long as the unit and those answers stay the same.
package world

import (
	"cmp"
	"iter"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/digest"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// World holds all the units of one tree. They must not change once it has them. It is safe for concurrent use.
type World struct {
	units []*object.Unit
	views map[*object.Unit]*View
	trees *TreeDigests
	// sources lists the units that have something to say on each topic, in their order.
	sources func() map[Topic][]*View
	answers lazy.Map[Topic, digest.Sum]
}

// TreeDigests remembers the digest of each object's values. The two trees of a change share most of them.
type TreeDigests = lazy.Map[*value.Node, digest.Sum]

// New takes the function that lists the topics on which a unit has something to say. It is called only if answers are compared.
func New(units []*object.Unit, topicsOf func(*object.Unit) iter.Seq[Topic], trees *TreeDigests) *World {
	w := &World{units: units, views: make(map[*object.Unit]*View, len(units)), trees: cmp.Or(trees, &TreeDigests{})}
	for _, unit := range units {
		w.views[unit] = newView(w, unit)
	}
	w.sources = sync.OnceValue(func() map[Topic][]*View {
		sources := map[Topic][]*View{}
		for _, unit := range units {
			view := w.views[unit]
			sources[everything] = append(sources[everything], view)
			for topic := range topicsOf(unit) {
				if known := sources[topic]; len(known) == 0 || known[len(known)-1] != view {
					sources[topic] = append(known, view)
				}
			}
		}
		return sources
	})
	return w
}

// View returns one unit's view of the others. A second guess shares that of its unit.
func (w *World) View(unit *object.Unit) *View { return w.views[unit.FirstGuess()] }

// Answers stands for all that the world says on the topics: the whole of each unit that has something to say on one.
// An empty answer counts too, since a unit that starts to speak of a topic changes it.
func (w *World) Answers(topics []Topic) digest.Sum {
	answers := make([]digest.Sum, len(topics))
	for i, topic := range topics {
		answers[i] = w.answers.Get(topic, func() digest.Sum {
			var units []digest.Sum
			for _, view := range w.sources()[topic] {
				units = append(units, view.Digest())
			}
			return digest.Join(units...)
		})
	}
	return digest.Join(answers...)
}

// Index is something that is worked out once from all units, to answer the queries of each.
type Index[T any] struct{ get func() T }

// NewIndex builds nothing until the index is first read.
func NewIndex[T any](w *World, build func([]*object.Unit) T) Index[T] {
	return Index[T]{sync.OnceValue(func() T { return build(w.units) })}
}

// Read opens the index for a unit. The topics must cover all that the caller then looks up in it.
func (x Index[T]) Read(view *View, topics ...Topic) T {
	view.record(topics...)
	return x.get()
}
