// Package graph resolves the references between objects. References are rows of a table
// (edges.go), and so is what exists without being written down (producers.go). Resolving one gives
// evidence, which ladder.go turns into a severity.
package graph

import (
	"context"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/tree"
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

// Absence is something that a unit which is not loaded yet could supply.
type Absence struct {
	// Words are the name that was sought, or with Labels the values of a selector.
	Words  []string
	Labels bool
	// Fault is true if the absence gives a warning or an error.
	Fault bool
	// Home is the referrer's folder if only the nearest lenders count, and Nearness what a lender must share with it.
	Home     string
	Nearness int
}

// Absences lists what further units could supply.
func (g *Graph) Absences() []Absence {
	var absences []Absence
	for _, scope := range g.checked {
		for _, ref := range scope.references {
			if ref.borrowed || ref.Reason > sought {
				absence := Absence{Words: ref.words(), Labels: ref.Selector != nil, Fault: ref.Severity() > finding.Note, Home: folderOf(ref.From)}
				if ref.borrowed {
					absence.Nearness = tree.SharedFolders(absence.Home, folderOf(ref.Targets[0]))
				}
				absences = append(absences, absence)
			}
			if ref.NeedsGrant() {
				absences = append(absences, Absence{Words: []string{ReferenceGrant.Kind}})
			}
			if ref.GroupKind == kinds.Gateway && ref.Namespace != ref.From.Namespace {
				absences = append(absences, Absence{Words: []string{kinds.Namespace.Kind, ref.From.Namespace}})
			}
		}
		if len(scope.own().byKind[ServiceMonitor])+len(scope.own().byKind[PodMonitor]) > 0 {
			absences = append(absences, Absence{Words: []string{"serviceMonitorSelector"}}, Absence{Words: []string{"podMonitorSelector"}})
		}
	}
	return absences
}
