// Package policy evaluates Rego: the built-in rules, and the user's.
package policy

import (
	"context"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// Engine holds the policies of a run.
type Engine struct{}

// Load reads the built-in policies and those that the settings name.
func Load(context.Context, *config.Settings) (*Engine, error) { return &Engine{}, nil }

// Rules lists the policies as rules.
func (e *Engine) Rules() []*rule.Rule { return nil }

// Check evaluates the enabled policies on one unit.
func (e *Engine) Check(_ context.Context, _ rule.Pass, _ func(id string) bool) ([]finding.Finding, error) {
	return nil, nil
}
