package kubeconfigs

import (
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/kubeconfig"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

var shape = &rule.Rule{
	ID:       kubeconfig.ShapeRule,
	Severity: finding.Error,
	Summary:  "A kubeconfig that is not what its reader takes: encoded, of the wrong type, or with a misplaced field.",
	Check:    each(checkShape),
}

// checkShape gives a severity to what the reader found. It cannot do that itself, since a provider
// chooses the context only afterwards.
func checkShape(s subject) {
	for _, flaw := range s.Flaws {
		if entries := s.entries[flaw.Section]; flaw.Index < len(entries) {
			flaw.Severity = min(flaw.Severity, entries[flaw.Index].Reach)
		}
		s.pass.ReportFlaw(s.Kubeconfig, flaw)
	}
}
