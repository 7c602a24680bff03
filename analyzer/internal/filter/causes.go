package filter

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
)

// reach is how near a cause must be for a finding to give way to it.
type reach uint8

const (
	sameField reach = iota
	// sameBranch also covers a cause above or below the field.
	sameBranch
	sameObject
)

// givesWay says which findings merely follow from another. An empty list of causes means any other rule.
var givesWay = []struct {
	rule, target string
	causes       []string
	reach        reach
}{
	{rule: "invalid-field", causes: []string{"kubeconfig-shape", "copied-metadata"}, reach: sameField},
	{rule: "orphaned-backend", causes: []string{"invalid-field"}, reach: sameField},
	{rule: "missing-reference", causes: []string{"invalid-field"}, reach: sameField},
	{rule: "missing-key", causes: []string{"invalid-field"}, reach: sameField},
	{rule: "backend-port", causes: []string{"invalid-field"}, reach: sameBranch},
	{rule: "target-port", causes: []string{"invalid-field"}, reach: sameField},
	{rule: "named-port", causes: []string{"invalid-field"}, reach: sameField},
	{rule: "monitor-port", causes: []string{"invalid-field"}, reach: sameField},
	{rule: "orphaned-service", causes: []string{"invalid-field", "unknown-field"}, reach: sameBranch},
	{rule: "orphaned-selector", causes: []string{"invalid-field", "unknown-field"}, reach: sameBranch},
	{rule: "orphaned-monitor", causes: []string{"invalid-field", "unknown-field"}, reach: sameBranch},
	{rule: "alb-annotation", causes: []string{"invalid-field"}, reach: sameField},
	{rule: "duplicate-object", causes: []string{"state-integrity"}, reach: sameObject},
	{rule: "await-blocked", causes: []string{"orphaned-backend", "orphaned-service", "target-port", "missing-reference", "missing-key", "cross-cluster-reference"}, reach: sameObject},
	{rule: "pending-operation", target: "initErrors", reach: sameObject},
}

// DropConsequences leaves out the findings of one unit that merely follow from another.
func DropConsequences(findings []finding.Finding) []finding.Finding {
	byObject := map[string][]finding.Finding{}
	for _, found := range findings {
		if found.Object != "" && found.Severity > finding.Note {
			byObject[found.Object] = append(byObject[found.Object], found)
		}
	}
	return slices.DeleteFunc(findings, func(found finding.Finding) bool {
		for _, row := range givesWay {
			if row.rule == found.Rule && (row.target == "" || row.target == found.Target) &&
				slices.ContainsFunc(byObject[found.Object], func(cause finding.Finding) bool {
					return cause.Rule != found.Rule && (row.causes == nil || slices.Contains(row.causes, cause.Rule)) && row.reach.joins(found, cause)
				}) {
				return true
			}
		}
		return false
	})
}

func (r reach) joins(a, b finding.Finding) bool {
	switch r {
	case sameField:
		return a.Path.Exact == b.Path.Exact && a.At.File() == b.At.File() && a.At.Line == b.At.Line
	case sameBranch:
		return a.Root == b.Root && (isBelow(a.Path.Exact, b.Path.Exact, 1) || isBelow(b.Path.Exact, a.Path.Exact, -1))
	default:
		return true
	}
}

// isBelow reports whether a path continues a parent by at most so many steps; -1 allows any number.
func isBelow(path, parent string, most int) bool {
	if len(path) < len(parent) || path[:len(parent)] != parent {
		return false
	}
	steps := 0
	for i, r := range path[len(parent):] {
		if r == '.' || r == '[' {
			steps++
		} else if i == 0 {
			return false
		}
	}
	return most < 0 || steps <= most
}
