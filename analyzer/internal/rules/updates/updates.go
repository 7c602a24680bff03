// Package updates declares the rules for what a change does to a cluster's objects. Package update reports them.
package updates

import (
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/update"
)

// Rules lists the package's rules.
func Rules() []*rule.Rule {
	return []*rule.Rule{
		{
			ID:       update.ImmutableField,
			Severity: finding.Error,
			Summary:  "A change that the API server refuses on an object that exists.",
		},
		{
			ID:       update.DestructiveChange,
			Severity: finding.Error,
			Summary:  "A change, plan or preview that loses data or a live object as a side effect.",
		},
	}
}
