package report

import (
	"cmp"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// Rule is a row of `klint rules`.
type Rule struct {
	ID       string `json:"id"`
	Severity string `json:"severity"`
	Engine   string `json:"engine"`
	Summary  string `json:"summary"`
	Pack     string `json:"pack,omitempty"`
}

// ListRules describes rules, sorted by id.
func ListRules(rules []*rule.Rule) []Rule {
	listed := make([]Rule, len(rules))
	for i, described := range rules {
		listed[i] = Rule{described.ID, described.Severity.String(), "Go", described.Summary, described.Pack}
		if described.Rego {
			listed[i].Engine = "Rego"
		}
	}
	slices.SortFunc(listed, func(a, b Rule) int { return cmp.Compare(a.ID, b.ID) })
	return listed
}
