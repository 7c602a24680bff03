package references

import (
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/rules/absence"
)

var missingReference = rule.Rule{
	ID: "missing-reference", Severity: finding.Error,
	Summary: "A named ConfigMap, Secret, account, claim, class, role, Gateway or workload that does not exist.",
	Check: func(pass *rule.Pass) {
		absence.Report(pass, "missing-reference")
		absence.ReportHookOrder(pass, "missing-reference")
		reportLogicalNamespaces(pass)
	},
}
