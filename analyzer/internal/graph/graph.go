// Package graph resolves the references between objects. Package registry says which fields are references, and what
// exists without being written down. A reference whose target is absent gets evidence, from which its severity follows.
package graph

import (
	"context"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
)

// Graph holds a scope for each unit. Once built, it is safe for concurrent use.
type Graph struct {
	scopes map[*object.Unit]*Scope
}

// Build resolves the references of the checked units. The other units only supply targets.
func Build(ctx context.Context, units, checked []*object.Unit, settings *config.Settings) (*Graph, error) {
	g := &Graph{scopes: make(map[*object.Unit]*Scope, len(units))}
	all := newWorld(units, g.scopes)
	for _, unit := range units {
		g.scopes[unit] = newScope(unit, all, settings)
	}
	_, err := parallel.Map(ctx, checked, func(unit *object.Unit) *Scope {
		g.scopes[unit].resolve(ctx)
		return g.scopes[unit]
	})
	return g, err
}

// Scope returns a unit's part of the graph. Only that of a checked unit has references.
func (g *Graph) Scope(unit *object.Unit) *Scope { return g.scopes[unit] }
