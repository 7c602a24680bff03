package backends

import (
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/rules/absence"
)

var orphanedService = rule.Rule{
	ID: "orphaned-service", Severity: finding.Error,
	Summary: "A Service whose selector matches no pod.",
	Check: func(pass *rule.Pass) {
		absence.Report(pass, "orphaned-service")
		absence.ReportHookOrder(pass, "orphaned-service")
	},
}
