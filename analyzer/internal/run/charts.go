package run

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/filter"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/validate"
)

// A chart of the repository is examined once, however often it is installed: its own values, and its optional branches.

// ownChart is a chart with the unit on whose values it is examined.
type ownChart struct {
	*object.ChartSource
	dir  string
	unit *object.Unit
	// position is that of the unit among all.
	position int
}

// ownCharts prefers a chart's bare build, and then the first that is not parked.
func (m *Model) ownCharts() map[string]ownChart {
	charts := map[string]ownChart{}
	for i, unit := range m.Units {
		for _, release := range unit.Releases {
			if release.Source == nil {
				continue
			}
			other, isKnown := charts[release.Chart]
			if !isKnown || release.Source.Rank < other.Rank || other.unit.IsParked() && !unit.IsParked() {
				charts[release.Chart] = ownChart{release.Source, release.Chart, unit, i}
			}
		}
	}
	return charts
}

// chartsToExamine leaves out those whose findings this run would not report.
func (m *Model) chartsToExamine() (charts []ownChart) {
	own := m.ownCharts()
	named := map[string]bool{}
	for _, unit := range m.Units {
		for _, release := range unit.Releases {
			named[release.Chart] = named[release.Chart] || m.namedThrough(unit)("")
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(own)) {
		if named[dir] && !m.unchangedCharts[dir] {
			charts = append(charts, own[dir])
		}
	}
	// The renders of one chart follow each other, so the largest must not start last.
	slices.SortStableFunc(charts, func(a, b ownChart) int { return len(b.unit.Objects) - len(a.unit.Objects) })
	return charts
}

// examinedChart is a chart with what its examination found.
type examinedChart struct {
	ownChart
	object.Examination
}

func (r *Rules) examineCharts(
	ctx context.Context, model *Model, validator *validate.Validator, known *treeResults,
) ([]examinedChart, error) {
	return parallel.Map(ctx, model.chartsToExamine(), func(chart ownChart) examinedChart {
		examination := known.examine(ctx, chart, func(seen func([]*object.Object)) object.Examination {
			examination := chart.Examine(ctx, func(trial *object.Unit) []finding.Finding {
				seen(trial.Objects)
				return r.judgeTrial(ctx, trial, chart.unit, validator)
			})
			finding.Scrub(examination.OfValues, chart.unit.Secrets())
			finding.Scrub(examination.Explored, chart.unit.Secrets())
			return examination
		})
		return examinedChart{chart, examination}
	})
}

// addExaminations adds the findings of each chart to those of its unit. It returns the charts that a bound cut short.
func (m *Model) addExaminations(charts []examinedChart, byUnit [][]finding.Finding) (cutShort []string) {
	if len(charts) == 0 {
		return nil
	}
	shown := linesWithFaults(byUnit)
	slices.SortFunc(charts, func(a, b examinedChart) int { return strings.Compare(a.dir, b.dir) })
	for _, chart := range charts {
		// What real values show needs no made-up ones.
		explored := slices.DeleteFunc(chart.Explored, func(found finding.Finding) bool { return shown[lineOf(found)] })
		// A misspelt read that breaks its line has its finding already.
		ofValues := slices.DeleteFunc(chart.OfValues, func(found finding.Finding) bool {
			return found.Rule == finding.UndefinedValue && shown[faultPlace{file: found.At.File(), line: found.At.Line}]
		})
		added := m.complete(chart.unit, judged{findings: slices.Concat(ofValues, explored)})
		byUnit[chart.position] = append(byUnit[chart.position], added.findings...)
		if chart.IsCutShort {
			cutShort = append(cutShort, chart.dir)
		}
	}
	return cutShort
}

func lineOf(found finding.Finding) faultPlace {
	return faultPlace{rule: found.Rule, file: found.At.File(), line: found.At.Line}
}

// linesWithFaults holds each line with an error or a warning twice: with its rule, and with none.
func linesWithFaults(byUnit [][]finding.Finding) map[faultPlace]bool {
	lines := map[faultPlace]bool{}
	for _, findings := range byUnit {
		for _, found := range findings {
			if !isSevere(found) {
				continue
			}
			for _, at := range filter.PlacesOf(found) {
				lines[faultPlace{rule: found.Rule, file: at.File(), line: at.Line}] = true
				lines[faultPlace{file: at.File(), line: at.Line}] = true
			}
		}
	}
	return lines
}

// portRules are the only ones beside the API server's whose findings made-up values can prove.
var portRules = []string{"backend-port", "monitor-port", "target-port", "named-port"}

// judgeTrial judges a render with made-up values. Its objects see each other, and the CRDs that the chart's own unit sees.
func (r *Rules) judgeTrial(ctx context.Context, trial, own *object.Unit, validator *validate.Validator) []finding.Finding {
	findings := slices.Clone(trial.Faults)
	alone := graph.New(ctx, []*object.Unit{trial}, r.settings, nil)
	pass := rule.Pass{Unit: trial, Graph: alone.Scope(trial), World: alone.World.View(trial), Settings: r.settings}
	for _, id := range portRules {
		findings = append(findings, r.byID[id].Run(pass)...)
	}
	suppressions := filter.NewSuppressions()
	for _, o := range trial.Objects {
		suppressions.AddAnnotation(o)
		o.Unit = own
	}
	findings = append(findings, validator.CheckObjects(ctx, trial.Objects).Findings...)
	findings = filter.DropConsequences(findings, isSevere)
	return slices.DeleteFunc(findings, suppressions.Covers)
}

// checkValues finds the faults of the values that a unit's releases are given.
func checkValues(unit *object.Unit) (findings []finding.Finding) {
	for _, release := range unit.Releases {
		findings = append(findings, release.CheckValues()...)
	}
	if len(findings) > 0 {
		finding.Scrub(findings, unit.Secrets())
	}
	return findings
}
