package run

import (
	"context"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/diagram"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/traffic/balancer"
)

// Diagram draws the objects of the named paths. It runs the rules to learn which edges are broken.
func (m *Model) Diagram(ctx context.Context) (*diagram.Diagram, error) {
	rules, err := LoadRules(ctx, m.Request.Settings)
	if err != nil {
		return nil, err
	}
	found, err := rules.check(ctx, m)
	if err != nil {
		return nil, err
	}
	return diagram.Build(diagram.Input{
		Objects:   m.namedObjects(),
		Graph:     m.Graph,
		Balancers: balancer.Of(m.Graph, m.unshadowedUnits()),
		Findings:  slices.DeleteFunc(found.findings, func(f finding.Finding) bool { return !m.concerns(f) }),
		Shown:     m.Shown,
	}), nil
}
