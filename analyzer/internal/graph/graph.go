// Package graph resolves the references between objects. Package registry says which fields are references, and what
// exists without being written down. A reference whose target is absent gets evidence, from which its severity follows.
package graph

import (
	"context"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/world"
)

// Graph holds a scope for each unit. It is safe for concurrent use.
type Graph struct {
	World   *world.World
	scopes  map[*object.Unit]*Scope
	indexes indexes
	// secondGuess is the scope of a unit that stands in for one of the world.
	secondGuess *Scope
}

// New resolves nothing yet, since a unit whose findings are cached needs no references. Trees may be nil.
func New(ctx context.Context, units []*object.Unit, settings *config.Settings, trees *world.TreeDigests) *Graph {
	g := &Graph{scopes: make(map[*object.Unit]*Scope, len(units))}
	g.World = world.New(units, g.topicsOf, trees)
	g.indexes = g.newIndexes()
	for _, unit := range units {
		g.scopes[unit] = newScope(ctx, unit, others{g, g.World.View(unit)}, settings)
	}
	return g
}

// With returns a graph that also has a scope for a unit's second guess. No other unit sees that.
func (g *Graph) With(ctx context.Context, second *object.Unit, settings *config.Settings) *Graph {
	with := *g
	with.secondGuess = newScope(ctx, second, others{&with, g.World.View(second)}, settings)
	return &with
}

func (g *Graph) scopeOf(unit *object.Unit) *Scope {
	if g.secondGuess != nil && g.secondGuess.unit == unit {
		return g.secondGuess
	}
	return g.scopes[unit]
}

// Scope returns a unit's part of the graph, with its references resolved.
func (g *Graph) Scope(unit *object.Unit) *Scope { return g.scopeOf(unit).resolved() }
