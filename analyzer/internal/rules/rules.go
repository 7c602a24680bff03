// Package rules lists the rules that are written in Go.
package rules

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/rules/alb"
	"github.com/klint-dev/klint/analyzer/internal/rules/backends"
	"github.com/klint-dev/klint/analyzer/internal/rules/deployers"
	"github.com/klint-dev/klint/analyzer/internal/rules/embedded"
	"github.com/klint-dev/klint/analyzer/internal/rules/input"
	"github.com/klint-dev/klint/analyzer/internal/rules/kubeconfigs"
	"github.com/klint-dev/klint/analyzer/internal/rules/providers"
	"github.com/klint-dev/klint/analyzer/internal/rules/references"
	"github.com/klint-dev/klint/analyzer/internal/rules/security"
	"github.com/klint-dev/klint/analyzer/internal/rules/updates"
	"github.com/klint-dev/klint/analyzer/internal/rules/validity"
	"github.com/klint-dev/klint/analyzer/internal/rules/workloads"
)

// All lists the rules.
func All() []*rule.Rule {
	return slices.Concat(
		input.Rules(),
		backends.Rules(),
		references.Rules(),
		deployers.Rules(),
		validity.Rules(),
		workloads.Rules(),
		embedded.Rules(),
		kubeconfigs.Rules(),
		providers.Rules(),
		alb.Rules(),
		security.Rules(),
		updates.Rules(),
	)
}
