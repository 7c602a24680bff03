package references

import (
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/rules/absence"
)

var crossClusterReference = rule.Rule{
	ID: "cross-cluster-reference", Severity: finding.Error,
	Summary: "A reference whose target exists, but under a provider for another cluster.",
	Check: func(pass *rule.Pass) {
		for _, ref := range pass.Graph.References() {
			if ref.Reason == graph.OtherCluster {
				pass.Report(absence.Fault(pass.Graph, ref))
			}
		}
	},
}
