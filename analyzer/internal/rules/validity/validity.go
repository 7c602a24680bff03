// Package validity declares the rules for what the API server refuses. Package validate reports them.
package validity

import (
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/validate"
)

// Rules lists the package's rules.
func Rules() []*rule.Rule {
	return []*rule.Rule{
		{
			ID:       validate.InvalidField,
			Severity: finding.Error,
			Summary:  "A wrong type, a bad value, a missing required field, a failed CEL rule or what an operator refuses.",
			Check: func(pass *rule.Pass) {
				checkTerraformManifests(pass)
				checkSelectorKeys(pass)
			},
		},
		{ID: validate.UnknownField, Severity: finding.Error, Summary: "A field that the kind does not have."},
		{
			ID:       validate.UnknownKind,
			Severity: finding.Error,
			Summary:  "A kind or version that its group, or its CRD, does not have.",
		},
		{
			ID:       validate.RemovedAPI,
			Severity: finding.Error,
			Summary:  "An API version that the target Kubernetes version no longer serves.",
		},
		{ID: validate.MissingCRD, Severity: finding.Note, Summary: "A custom kind with no CRD at hand, so not validated."},
		{ID: validate.ServerWarning, Severity: finding.Warning, Summary: "What the API server accepts with a warning."},
		{ID: validate.PodSecurity, Severity: finding.Error, Summary: "A pod that its Namespace's Pod Security label refuses."},
		{
			ID:       validate.AdmissionDenied,
			Severity: finding.Error,
			Summary:  "An object that a ValidatingAdmissionPolicy or a LimitRange of the input refuses.",
		},
	}
}
