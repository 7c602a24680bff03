// Package graph resolves the references between objects.
package graph

// Scope is one unit's part of the graph.
type Scope struct{}
