// Package graph resolves the references between objects. References are rows of a table
// (edges.go), and so is what exists without being written down (producers.go). Resolving one gives
// evidence, which ladder.go turns into a severity.
package graph

import (
	"context"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
)

// Graph holds the scopes of the checked units. Once built it is safe for concurrent use.
type Graph struct {
	settings *config.Settings
	units    []*object.Unit
	checked  []*Scope
	scopes   map[*object.Unit]*Scope
	// world indexes all units at once. Only an absent target needs it.
	world  func() *index
	unread *unreadTexts
}

// Build resolves the references of the checked units. The other units only lend targets.
func Build(ctx context.Context, units, checked []*object.Unit, settings *config.Settings) (*Graph, error) {
	g := &Graph{settings: settings, units: units, scopes: make(map[*object.Unit]*Scope, len(units))}
	for _, unit := range units {
		g.scopes[unit] = newScope(g, unit)
	}
	g.world = sync.OnceValue(g.indexWorld)
	g.unread = newUnreadTexts(units)
	var err error
	g.checked, err = parallel.Map(ctx, checked, func(unit *object.Unit) *Scope {
		g.scopes[unit].resolve(ctx)
		return g.scopes[unit]
	})
	return g, err
}

func (g *Graph) indexWorld() *index {
	if len(g.units) == 1 {
		return g.scopes[g.units[0]].own()
	}
	var all []*object.Object
	for _, unit := range g.units {
		all = append(all, g.scopes[unit].own().objects...)
	}
	return newIndex(all)
}

// Scope returns a unit's part of the graph. Only a checked unit's has references.
func (g *Graph) Scope(unit *object.Unit) *Scope { return g.scopes[unit] }
