package filter

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// ExcuseValues drops the findings on a chart's values that some release refutes: another of the same chart gives or
// reads the key, or another chart reads it from the same file. byUnit holds each unit's findings.
func ExcuseValues(units []*object.Unit, byUnit [][]finding.Finding) {
	byChart, byFile := map[string][]object.ChartRelease{}, map[string][]object.ChartRelease{}
	for _, unit := range units {
		for _, release := range unit.Releases {
			byChart[release.Chart] = append(byChart[release.Chart], release)
			for _, file := range release.ValuesFiles {
				byFile[file] = append(byFile[file], release)
			}
		}
	}
	isExcused := func(found finding.Finding, chart string) bool {
		return slices.ContainsFunc(byChart[chart], func(other object.ChartRelease) bool { return other.Excuses(found, true) }) ||
			slices.ContainsFunc(byFile[found.At.File()], func(other object.ChartRelease) bool {
				return other.Chart != chart && other.Excuses(found, false)
			})
	}
	for i, unit := range units {
		for _, release := range unit.Releases {
			byUnit[i] = slices.DeleteFunc(byUnit[i], func(found finding.Finding) bool {
				return (found.Rule == finding.UnusedValue || found.Rule == finding.UndefinedValue) && isExcused(found, release.Chart)
			})
		}
	}
}
