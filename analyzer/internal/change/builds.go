package change

import (
	"maps"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/standing"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// BuildsByName groups the builds among the units. Deployers of several clusters may give theirs one name.
func BuildsByName(units []*object.Unit) map[string][]*object.Unit {
	builds := map[string][]*object.Unit{}
	for _, unit := range units {
		if unit.Built {
			builds[unit.Name] = append(builds[unit.Name], unit)
		}
	}
	return builds
}

// RaiseFailures makes a warning of each failure of a build that klint would excuse, if the build rendered before the change.
// What has long been on a main branch works, and what a change has just broken does not.
func RaiseFailures(findings []finding.Finding, unit *object.Unit, earlier map[string][]*object.Unit) {
	before := earlier[unit.Name]
	if !unit.Built || len(before) == 0 || slices.ContainsFunc(before, failed) {
		return
	}
	for i := range findings {
		if found := &findings[i]; found.Suspect && found.Severity == finding.Note {
			found.Severity = finding.Warning
			found.Help = "It rendered before this change. " + found.Help
		}
	}
}

func failed(unit *object.Unit) bool {
	return unit.Rendering() == object.NotRendered ||
		slices.ContainsFunc(unit.Faults, func(fault finding.Finding) bool { return fault.Suspect })
}

// RaiseAdded makes a warning of what the change adds and what cannot work as it lies, since its author expects it to be
// applied: a file that no kustomization lists, and a kustomization without its files.
func RaiseAdded(findings []finding.Finding, unit *object.Unit, edits *tree.Change) {
	for i := range findings {
		found := &findings[i]
		file := found.At.File()
		isInert := found.Rule == finding.UnlistedFile || found.Suspect && unit.Standing.Reason == standing.Incomplete
		if isInert && edits.Added[file] && !slices.Contains(slices.Collect(maps.Values(edits.Renamed)), file) {
			found.Severity = finding.Warning
		}
	}
}
