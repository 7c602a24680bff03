package filter

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// MergeViews drops the findings of Terraform files that a state or plan beside them has too. That one
// knows more values, and its finding names the line of the block. byUnit holds each unit's findings.
func MergeViews(units []*object.Unit, byUnit [][]finding.Finding) {
	position := make(map[*object.Unit]int, len(units))
	for i, unit := range units {
		position[unit] = i
	}
	for i, unit := range units {
		for _, view := range unit.Stack.Views {
			byUnit[i] = withoutRepeats(byUnit[i], view, byUnit[position[view]])
		}
	}
}

func withoutRepeats(findings []finding.Finding, view *object.Unit, ofView []finding.Finding) []finding.Finding {
	type place struct{ rule, object, path, target string }
	placeOf := func(found finding.Finding) place {
		return place{found.Rule, found.Object, found.Path.Stable, found.Target}
	}
	known := map[place][]finding.Finding{}
	for _, found := range ofView {
		known[placeOf(found)] = append(known[placeOf(found)], found)
	}
	inView := map[string]bool{}
	for _, o := range view.Objects {
		inView[o.ID()] = true
	}
	return slices.DeleteFunc(findings, func(found finding.Finding) bool {
		if found.Object == "" {
			return false
		}
		// A note says what the files alone cannot decide.
		if found.Severity == finding.Note && inView[found.Object] {
			return true
		}
		return slices.ContainsFunc(known[placeOf(found)], func(other finding.Finding) bool {
			// Without a target, only the message tells one wrong value from another.
			return other.Severity >= found.Severity && (found.Target != "" || other.Message == found.Message)
		})
	})
}
