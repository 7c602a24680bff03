// Package graph resolves the references between objects.
package graph

import (
	"context"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Graph holds the scopes of the checked units.
type Graph struct{}

// Build resolves the references of the checked units. The other units only lend targets.
func Build(_ context.Context, _, _ []*object.Unit, _ *config.Settings) (*Graph, error) {
	return &Graph{}, nil
}

// Scope returns the part of the graph for a checked unit.
func (g *Graph) Scope(*object.Unit) *Scope { return &Scope{} }

// Absence is a target that no loaded unit has.
type Absence struct {
	Words []string
	Fault bool
}

// Absences lists what further units could supply.
func (g *Graph) Absences() []Absence { return nil }

// Scope is one unit's part of the graph.
type Scope struct{}

// Status is the outcome of resolving a reference: resolved, missing, undecidable or external.
type Status string

// Reference is one field that names or selects other objects.
type Reference struct {
	From *object.Object
	// At is the name or the selector.
	At *value.Node
	// Key is what is sought. A selector has no name.
	kinds.GroupKind
	Namespace, Name string
	Optional        bool
	Status          Status
	Targets         []*object.Object
}

// ReferencesOf lists an object's references.
func (s *Scope) ReferencesOf(*object.Object) []*Reference { return nil }

// Controller is what carries a backend's traffic.
type Controller struct {
	Name     string
	Settings map[string]string
}

// Backend is one resolved edge to a Service.
type Backend struct {
	Reference  *Reference
	Service    *object.Object
	Controller Controller
}

// Backends lists the unit's resolved edges to Services.
func (s *Scope) Backends() []Backend { return nil }
