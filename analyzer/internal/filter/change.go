package filter

import (
	"cmp"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// likeness is what a finding must share with an earlier one to be the same fault.
type likeness struct {
	rule, object, path, target string
	file, message              string
	line, column               int
}

// New keeps the findings that the earlier tree lacks, or has at a lower severity. Each earlier
// finding excuses one: the closest match first, so that of two like faults the added one is left.
func New(findings, earlier []finding.Finding, change *tree.Change) []finding.Finding {
	excused, spent := make([]bool, len(findings)), make([]bool, len(earlier))
	// The worst findings choose first, and take the mildest match that excuses them.
	worstFirst := make([]int, len(findings))
	for i := range worstFirst {
		worstFirst[i] = i
	}
	slices.SortStableFunc(worstFirst, func(a, b int) int { return cmp.Compare(findings[b].Severity, findings[a].Severity) })
	for _, compare := range comparisons(change) {
		candidates := map[likeness]*[finding.Error + 1][]int{}
		for i, old := range earlier {
			if key, applies := compare(old, true); applies && !spent[i] {
				if candidates[key] == nil {
					candidates[key] = new([finding.Error + 1][]int)
				}
				candidates[key][old.Severity] = append(candidates[key][old.Severity], i)
			}
		}
		for _, i := range worstFirst {
			key, applies := compare(findings[i], false)
			bySeverity := candidates[key]
			for severity := findings[i].Severity; applies && bySeverity != nil && !excused[i] && severity <= finding.Error; severity++ {
				if matches := bySeverity[severity]; len(matches) > 0 {
					excused[i], spent[matches[0]], bySeverity[severity] = true, true, matches[1:]
				}
			}
		}
	}
	var fresh []finding.Finding
	for i, found := range findings {
		if !excused[i] {
			fresh = append(fresh, found)
		}
	}
	return fresh
}

type comparison func(found finding.Finding, isEarlier bool) (key likeness, applies bool)

// comparisons go from the strictest to the loosest.
func comparisons(change *tree.Change) []comparison {
	by := func(file, message bool) comparison {
		return func(found finding.Finding, isEarlier bool) (likeness, bool) {
			key := likeness{rule: found.Rule, object: found.Object, path: found.Path.Stable, target: found.Target}
			name := found.At.File()
			if file {
				if key.file = name; isEarlier {
					key.file = cmp.Or(change.Renamed[name], name)
				}
			}
			if message {
				key.message = found.Message
			}
			// With no object to know it by, a fault has moved only if its file has, which git may not have seen.
			moved := message && (isEarlier && change.Removed[name] || !isEarlier && change.Added[name])
			return key, file || found.Object != "" || moved
		}
	}
	// A fault of a base or a template goes by the name that one build gives its object, and a change can alter that.
	byPlace := func(found finding.Finding, _ bool) (likeness, bool) {
		_, edited := slices.BinarySearch(change.Files, found.At.File())
		return likeness{rule: found.Rule, path: found.Path.Stable, file: found.At.File(), line: found.At.Line, column: found.At.Column}, !edited && len(found.Builds) > 0
	}
	return []comparison{by(true, true), by(false, true), by(true, false), by(false, false), byPlace}
}
