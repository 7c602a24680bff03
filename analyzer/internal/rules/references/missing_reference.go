package references

import (
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/rules/absence"
)

var missingReference = rule.Rule{
	ID: "missing-reference", Severity: finding.Error,
	Summary: "A name that leads nowhere: a ConfigMap, Secret, Namespace, role, Gateway, store, source, dependency or the like.",
	Check: func(pass *rule.Pass) {
		absence.Report(pass, "missing-reference")
		absence.ReportHookOrder(pass, "missing-reference")
		isLogical := reportLogicalNamespaces(pass)
		for _, ref := range pass.Graph.NamespaceReferences() {
			if !isLogical[ref.At] {
				absence.ReportOne(pass, ref)
			}
		}
		checkSubsets(pass)
	},
}
