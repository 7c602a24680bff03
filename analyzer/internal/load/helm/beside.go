package helm

import (
	"path"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
)

// Role says why a chart is rendered with some values.
type Role uint8

const (
	// Installed is a chart with its defaults, or with the values that a deployer or the user gives it.
	Installed Role = iota
	// Tested is a chart with a file that chart-testing installs, which holds all of its values.
	Tested
	// Layered is a chart with another file beside it, which may be one of several that are passed together.
	Layered
)

// RoleOf tells a values file beside a chart by its path from the chart's folder. It reports false for any other file.
func RoleOf(inside string) (Role, bool) {
	folder, name := path.Split(inside)
	switch {
	case !IsExtraValuesFile(inside):
		return Installed, false
	case folder == "ci/" && strings.HasSuffix(name, "-values.yaml"):
		return Tested, true
	}
	return Layered, folder == "ci/" || folder == "" && strings.HasPrefix(name, "values-")
}

// weigh lowers a finding by what a values file beside the chart can prove.
func (role Role) weigh(found *finding.Finding) {
	if found.Severity == finding.Note {
		return
	}
	// Whatever a whole installation lacks in a template or an object, it lacks for good.
	isOwnLack := found.Rule == invalidField || found.Rule == finding.RenderFailed
	isAbsence := strings.HasPrefix(found.Rule, "missing-") || strings.HasPrefix(found.Rule, "orphaned-")
	isClash := found.Rule == "duplicate-object" || strings.HasSuffix(found.Rule, "-conflict")
	switch {
	case role == Tested && (found.Missing && !isOwnLack || isAbsence), isClash:
		found.Severity = finding.Note
		found.Help = strings.TrimSpace(found.Help + " This is only a note, as these values may be meant for a test.")
	case role == Layered && found.Missing && !namesAbsentSibling(*found):
		found.Severity = finding.Note
		found.Help = strings.TrimSpace(found.Help + " This is only a note, as the values file may be one of several.")
	case role == Layered:
		found.Severity = finding.Warning
	}
}

// namesAbsentSibling reports whether a template writes a name that its own object lacks, as a mount does without its volume.
func namesAbsentSibling(found finding.Finding) bool {
	node, exists := found.Root.Find(found.Path.Exact)
	return found.Rule == invalidField && exists && node.Str() != "" && strings.Contains("/"+found.At.File(), "/templates/")
}
