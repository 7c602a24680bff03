package run

import (
	"cmp"
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// summary counts what was read in the named paths.
func (m *Model) summary(judged verdict, rules *Rules) report.Summary {
	summary := report.Summary{Skipped: m.skipped(judged.skipped...), Parked: []report.Parked{}}
	for _, idle := range rules.policies.Idle {
		summary.Skipped = append(summary.Skipped, report.Skip{File: idle.File, Reason: idle.Reason})
	}
	for _, found := range judged.suppressed {
		if m.concerns(found) {
			summary.Suppressed++
		}
	}
	files := map[string]bool{}
	for _, unit := range m.namedUnits() {
		for _, file := range unit.Files {
			isRemote := slices.ContainsFunc(unit.Fetched, func(from object.FetchedSource) bool { return tree.Within(file, from.Dir) })
			if m.Request.Covers(file) && !isRemote {
				files[file] = true
			}
		}
		for _, o := range unit.Objects {
			if o.Role <= object.Fragment && !unit.IsShadowed() && m.isNamed(o) {
				summary.Objects++
				summary.Coverage.CountObject(!judged.withoutSchema[o])
			}
		}
		if unit.IsParked() {
			summary.Parked = append(summary.Parked, report.Parked{Unit: m.shownUnit(unit), Reason: unit.Standing.Reason})
		}
		m.countBuilds(&summary.Coverage, unit)
	}
	for _, chart := range judged.exploredInPart {
		summary.ExploredInPart = append(summary.ExploredInPart, m.Shown(chart))
	}
	summary.Files = len(files)
	summary.Unfetched = m.unfetched(summary.Coverage)
	return summary
}

// shownUnit names a build as messages do, and plain files by their folder or, if there is one, by that file.
func (m *Model) shownUnit(unit *object.Unit) string {
	switch {
	case unit.Built:
		return unit.Name
	case len(unit.Files) == 1:
		return m.Shown(unit.Files[0])
	}
	return m.Shown(unit.Dir)
}

// countBuilds counts a unit that is a build, and the sources that its deployers name and klint does not have.
func (m *Model) countBuilds(coverage *report.Coverage, unit *object.Unit) {
	if unit.Format == object.Kustomize || unit.Format == object.Helm {
		coverage.CountBuild(unit.Rendering())
	}
	for _, fault := range unit.Faults {
		file := fault.At.File()
		if fault.Rule == finding.RenderFailed && fault.Object != "" && (m.Request.Covers(file) || m.namedThrough(unit)(file)) {
			coverage.CountBuild(object.NotRendered)
		}
	}
}

// skippedParts lists what the builds lack, each once.
func skippedParts(byUnit [][]finding.Finding) (skipped []finding.Skip) {
	listed := map[finding.Skip]bool{}
	for _, findings := range byUnit {
		for _, found := range findings {
			skip := finding.Skip{File: found.At.File(), Reason: found.Message}
			if found.Rule == finding.RenderFailed && found.Severity == finding.Note && found.Object == "" && !listed[skip] {
				skipped = append(skipped, skip)
				listed[skip] = true
			}
		}
	}
	return skipped
}

func (m *Model) skipped(parts ...finding.Skip) []report.Skip {
	read := map[string]bool{}
	for _, unit := range m.Units {
		for _, file := range unit.Files {
			read[file] = true
		}
	}
	skipped := []report.Skip{}
	for _, skip := range slices.Concat(m.Skipped, parts) {
		// A build or a Terraform module reads its files also where the walk does not.
		if read[skip.File] && skip.Reason == discover.IgnoredByGit {
			continue
		}
		if m.Request.Covers(skip.File) && path.Base(skip.File) != discover.ConfigFile {
			skipped = append(skipped, report.Skip{File: m.Shown(skip.File), Reason: skip.Reason, Loud: skip.Loud})
		}
	}
	slices.SortStableFunc(skipped, func(a, b report.Skip) int { return cmp.Compare(a.File, b.File) })
	return skipped
}
