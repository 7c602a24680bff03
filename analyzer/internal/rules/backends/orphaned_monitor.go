package backends

import (
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/rules/absence"
)

var orphanedMonitor = rule.Rule{
	ID: "orphaned-monitor", Severity: finding.Error,
	Summary: "A ServiceMonitor or PodMonitor that selects nothing.",
	Check:   func(pass *rule.Pass) { absence.Report(pass, "orphaned-monitor") },
}
