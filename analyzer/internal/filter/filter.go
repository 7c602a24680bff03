// Package filter turns what the rules said into what the user reads: each fault once, in order.
package filter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
)

// Sort orders findings by file, line, column and rule, and the rest by content so that runs agree.
func Sort(findings []finding.Finding) {
	slices.SortFunc(findings, func(a, b finding.Finding) int {
		if order := cmp.Or(a.At.Compare(b.At), cmp.Compare(a.Rule, b.Rule)); order != 0 {
			return order
		}
		return cmp.Or(
			cmp.Compare(b.Severity, a.Severity),
			slices.Compare(a.Builds, b.Builds),
			cmp.Compare(a.Object, b.Object),
			cmp.Compare(a.Message, b.Message),
		)
	})
}

// Merge makes one finding of those that several builds, or several aliases of one value, gave at
// one place. The worst severity holds. The findings must be sorted.
func Merge(findings []finding.Finding) []finding.Finding {
	var merged []finding.Finding
	for start, end := 0, 0; start < len(findings); start = end {
		for end < len(findings) && findings[end].Rule == findings[start].Rule && findings[end].At.Compare(findings[start].At) == 0 {
			end++
		}
		merged = append(merged, mergePlace(findings[start:end])...)
	}
	return merged
}

// mergePlace keeps the distinct faults of the first build: embedded text and templates can put several at one place.
func mergePlace(findings []finding.Finding) []finding.Finding {
	var kept []finding.Finding
	var builds []string
	inNamedBuild := false
	indexOf := map[string]int{}
	for _, found := range findings {
		builds = append(builds, found.Builds...)
		inNamedBuild = inNamedBuild || found.InNamedUnit && len(found.Builds) > 0
		if i, repeated := indexOf[found.Message]; repeated {
			kept[i].InNamedUnit = kept[i].InNamedUnit || found.InNamedUnit
		} else if slices.Equal(found.Builds, findings[0].Builds) {
			indexOf[found.Message] = len(kept)
			kept = append(kept, found)
		}
	}
	slices.Sort(builds)
	builds = slices.Compact(builds)
	worthNaming := len(builds) > 0 && !slices.Equal(builds, []string{finding.RootBuild})
	for i := range kept {
		kept[i].Builds = builds
		if !agreeOnFix(findings) {
			kept[i].Fix = nil
		}
		kept[i].InNamedUnit = kept[i].InNamedUnit || inNamedBuild
		if worthNaming && kept[i].Object != "" {
			kept[i].Message += " (in " + nameSome(builds) + ")"
		}
	}
	return kept
}

// agreeOnFix reports whether one edit mends the place in every build.
func agreeOnFix(findings []finding.Finding) bool {
	return !slices.ContainsFunc(findings, func(found finding.Finding) bool {
		return found.Fix == nil || findings[0].Fix == nil || *found.Fix != *findings[0].Fix
	})
}

func nameSome(builds []string) string {
	const most = 3
	if len(builds) <= most {
		return strings.Join(builds, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(builds[:most], ", "), len(builds)-most)
}

// Repeats marks the notes that say the same of an absent target as an earlier one of the list.
func Repeats(findings []finding.Finding) []bool {
	repeats := make([]bool, len(findings))
	seen := map[[2]string]bool{}
	for i, found := range findings {
		if found.Severity == finding.Note && found.Target != "" && slices.Contains(absenceRules, found.Rule) {
			key := [2]string{found.Rule, found.Target}
			repeats[i] = seen[key]
			seen[key] = true
		}
	}
	return repeats
}

var absenceRules = []string{"orphaned-backend", "missing-reference", "missing-grant", "missing-crd"}
