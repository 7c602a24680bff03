package change

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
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
			found.Help = "It rendered before this change. Give the value a default, or ask for it openly with `required`."
		}
	}
}

func failed(unit *object.Unit) bool {
	return unit.Rendering() == object.NotRendered ||
		slices.ContainsFunc(unit.Faults, func(fault finding.Finding) bool { return fault.Suspect })
}
