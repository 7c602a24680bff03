package references

import (
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/rules/absence"
)

var orphanedSelector = rule.Rule{
	ID: "orphaned-selector", Severity: finding.Error,
	Summary: "A PodDisruptionBudget or NetworkPolicy that selects no pod.",
	Check:   func(pass *rule.Pass) { absence.Report(pass, "orphaned-selector") },
}
