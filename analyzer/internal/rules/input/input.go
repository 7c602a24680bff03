// Package input holds the rules for files that cannot be read as they were meant.
package input

import (
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// Rules lists the package's rules. Those without a check are reported by the readers.
func Rules() []*rule.Rule {
	return []*rule.Rule{
		{
			ID:       finding.SyntaxError,
			Severity: finding.Error,
			Summary:  "A manifest, kubeconfig or state file that does not parse.",
		},
		{
			ID:       finding.DuplicateKey,
			Severity: finding.Error,
			Summary:  "A map key given twice, so that one value is silently lost.",
		},
		{ID: finding.InputLimit, Severity: finding.Error, Summary: "Input past a limit of size, depth or alias expansion."},
		{ID: finding.UnsetVariable, Severity: finding.Warning, Summary: "A variable of Flux or of an ApplicationSet that has no value."},
		{ID: finding.UnlistedFile, Severity: finding.Note, Summary: "An object that no kustomization lists, beside files that one does."},
		{ID: finding.RenderFailed, Severity: finding.Error, Summary: "A kustomization or chart that does not build."},
		{ID: finding.IgnoredDocument, Severity: finding.Error, Summary: "An object that its tool drops without a word."},
		{ID: finding.UnusedPatch, Severity: finding.Warning, Summary: "A patch whose target just misses the object that it is meant for."},
		{ID: finding.UnusedValue, Severity: finding.Warning, Summary: "A key in a release's or a chart's values that no template reads."},
		{ID: finding.UndefinedValue, Severity: finding.Warning, Summary: "A template reads a key that no values file has, beside a near miss."},
		{ID: finding.LossyNumber, Severity: finding.Warning, Summary: "An unquoted number in values that is meant as text, such as tag: 3.20."},
	}
}
