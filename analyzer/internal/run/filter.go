package run

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/explain"
	"github.com/klint-dev/klint/analyzer/internal/filter"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
)

// verdict is what the rules said of a whole tree, once the user's choices are applied.
type verdict struct {
	// findings and suppressed are sorted, and merged across builds.
	findings, suppressed []finding.Finding
	// old marks the findings that are older than a change. It is nil where there is none.
	old []bool
	// skipped lists the parts of builds that were left out.
	skipped []finding.Skip
	// exploredInPart lists the charts whose exploration met its bound.
	exploredInPart []string
	// withoutSchema holds the objects whose fields could not be checked.
	withoutSchema map[*object.Object]bool
}

// filterFindings drops what merely follows from another finding, and applies the suppressions and the configured severities.
func (r *Rules) filterFindings(ctx context.Context, model *Model, byUnit [][]finding.Finding) (verdict, error) {
	filter.MergeViews(model.Units, byUnit)
	filter.ExcuseValues(model.Units, byUnit)
	filter.ExcuseLiftedLimits(model.Units, byUnit, model.SetupFileWith)
	suppressions, err := model.suppressions(ctx, byUnit)
	if err != nil {
		return verdict{}, err
	}
	isReported := func(cause finding.Finding) bool {
		severity, on := r.severityOf(cause)
		return on && severity > finding.Note && !suppressions.Covers(cause)
	}
	var findings []finding.Finding
	for _, ofUnit := range byUnit {
		findings = append(findings, filter.DropConsequences(ofUnit, isReported)...)
	}
	findings = filter.DropLostNamespaces(findings, isReported)
	kept, suppressed := suppressions.Apply(finding.FirstOfEach(findings, map[string]bool{}))
	unused := suppressions.Notes(r.ran)
	fetched := model.fetched()
	kept = append(kept, slices.DeleteFunc(unused, func(note finding.Finding) bool { return fetched.Holds(note.At.File()) })...)
	return verdict{findings: r.configured(model, kept), suppressed: r.configured(model, suppressed)}, nil
}

func (m *Model) fetched() filter.Fetched {
	return filter.Fetched{Units: m.Units, IsBuiltIn: func(id string) bool { return explain.Text(id) != "" }}
}

// configured gives the findings the user's severities, and drops those of rules that are off and of ignored files.
func (r *Rules) configured(model *Model, findings []finding.Finding) []finding.Finding {
	kept := findings[:0]
	for _, found := range findings {
		var on bool
		found.Severity, on = r.severityOf(found)
		if on && !model.isIgnored(found.At.File()) {
			kept = append(kept, found)
		}
	}
	filter.Sort(kept)
	return filter.Merge(kept)
}

// severityOf gives the severity that the user chose for a finding.
func (r *Rules) severityOf(found finding.Finding) (severity finding.Severity, on bool) {
	worst := finding.Error
	if known := r.byID[found.Rule]; known != nil {
		worst = known.Severity
	}
	if file := found.Program.File(); file != "" && r.settings.IsOverridden(found.Rule, file) {
		return r.settings.SeverityOf(found.Rule, file, found.Severity, worst)
	}
	return r.settings.SeverityOf(found.Rule, found.At.File(), found.Severity, worst)
}

// isIgnored is needed after the walk too, since a build reads what it lists, ignored or not.
func (m *Model) isIgnored(file string) bool {
	_, isStream := m.Texts[file]
	ignored := m.Request.Settings.Ignored
	return ignored != nil && !isStream && ignored(file)
}

func (m *Model) suppressions(ctx context.Context, byUnit [][]finding.Finding) (*filter.Suppressions, error) {
	suppressions := filter.NewSuppressions()
	// A finding may also lie in a file that is no unit's own, such as the configuration.
	read := map[string]bool{}
	for _, findings := range byUnit {
		for _, found := range findings {
			for _, at := range filter.PlacesOf(found) {
				read[at.File()] = true
			}
		}
	}
	for _, unit := range m.Units {
		for _, file := range unit.Files {
			read[file] = true
		}
		for _, o := range unit.Objects {
			if o.Role <= object.Fragment {
				suppressions.AddAnnotation(o)
			}
		}
	}
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(read)), func(file string) bool {
		return slices.Contains([]string{".json", ".tfstate"}, path.Ext(file))
	})
	texts, err := parallel.Map(ctx, files, func(file string) string {
		if text := m.Text(file); strings.Contains(text, filter.CommentMark) {
			return text
		}
		return ""
	})
	for i, text := range texts {
		suppressions.AddComments(files[i], text)
	}
	return suppressions, err
}
