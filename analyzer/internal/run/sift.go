package run

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/filter"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// verdict is what the rules said of one tree, once the user's choices are applied.
type verdict struct {
	// findings are sorted, and merged across builds.
	findings   []finding.Finding
	suppressed int
	// old counts the findings that were left out since they are older than the change.
	old int
}

// sift drops what merely follows, and applies the suppressions, the configured severities and the named paths.
func (r *Rules) sift(ctx context.Context, model *Model, byUnit [][]finding.Finding) (verdict, error) {
	suppressions, err := model.suppressions(ctx, byUnit)
	if err != nil {
		return verdict{}, err
	}
	heard := func(cause finding.Finding) bool {
		severity, on := r.weigh(cause)
		return on && severity > finding.Note && !suppressions.Covers(cause)
	}
	var findings []finding.Finding
	for _, ofUnit := range byUnit {
		findings = append(findings, filter.DropConsequences(ofUnit, heard)...)
	}
	kept, suppressed := suppressions.Apply(findings)
	kept = append(kept, suppressions.Notes(func(id string) (bool, error) {
		_, err := r.Find(id)
		return r.settings.Enabled(id), err
	})...)
	return verdict{findings: r.wanted(model, kept), suppressed: len(r.wanted(model, suppressed))}, nil
}

func (r *Rules) wanted(model *Model, findings []finding.Finding) []finding.Finding {
	wanted := findings[:0]
	for _, found := range findings {
		var on bool
		found.Severity, on = r.weigh(found)
		if on && model.concerns(found) {
			wanted = append(wanted, found)
		}
	}
	filter.Sort(wanted)
	return filter.Merge(wanted)
}

// weigh gives the severity that the user chose for a finding.
func (r *Rules) weigh(found finding.Finding) (severity finding.Severity, on bool) {
	worst := finding.Error
	if known := r.byID[found.Rule]; known != nil {
		worst = known.Severity
	}
	return r.settings.Weigh(found.Rule, found.At.File(), found.Severity, worst)
}

// concerns reports whether a finding lies in, or bears on, a path that the user named.
func (m *Model) concerns(found finding.Finding) bool {
	// A build reads what it lists, ignored or not.
	_, isStream := m.Texts[found.At.File()]
	if ignored := m.Request.Settings.Ignored; ignored != nil && !isStream && ignored(found.At.File()) {
		return false
	}
	return slices.ContainsFunc(filter.PlacesOf(found), func(at source.Span) bool { return m.Request.Covers(at.File()) }) ||
		slices.ContainsFunc(found.Related, func(related source.Related) bool { return m.Request.Covers(related.At.File()) }) ||
		slices.ContainsFunc(found.Builds, m.isNamedBuild)
}

// isNamedBuild reports whether the user named a build's folder, and so asked about its bases too.
func (m *Model) isNamedBuild(name string) bool {
	return slices.ContainsFunc(m.Checked, func(unit *object.Unit) bool { return unit.Built && unit.Name == name && m.Request.Covers(unit.Dir) })
}

func (m *Model) suppressions(ctx context.Context, byUnit [][]finding.Finding) (*filter.Suppressions, error) {
	suppressions := filter.NewSuppressions()
	// A finding may also lie in the file of a unit that is not checked, such as a deployer's.
	isChecked := map[string]bool{}
	for _, findings := range byUnit {
		for _, found := range findings {
			for _, at := range filter.PlacesOf(found) {
				isChecked[at.File()] = false
			}
		}
	}
	for _, unit := range m.Checked {
		for _, file := range unit.Files {
			isChecked[file] = true
		}
		for _, o := range unit.Objects {
			if o.Role <= object.Fragment {
				suppressions.AddAnnotation(o)
			}
		}
	}
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(isChecked)), func(file string) bool {
		return slices.Contains([]string{".json", ".tfstate"}, path.Ext(file))
	})
	texts, err := parallel.Map(ctx, files, func(file string) string {
		if text := m.text(file, source.MaxManifestBytes); strings.Contains(text, filter.CommentMark) {
			return text
		}
		return ""
	})
	for i, text := range texts {
		if suppressions.AddComments(files[i], text); !isChecked[files[i]] {
			suppressions.Excuse(files[i])
		}
	}
	return suppressions, err
}

// text reads a file again, unless it was kept. It is empty for one that is compressed, too large or gone.
func (m *Model) text(file string, limit int64) string {
	if text, kept := m.Manifests[file]; kept {
		return text
	}
	if text, isStream := m.Texts[file]; isStream || slices.Contains([]string{".gz", ".tgz", ".zst"}, path.Ext(file)) {
		return text
	}
	raw, err := tree.Read(m.Request.Tree, file, limit, 0)
	if err != nil {
		return ""
	}
	return source.Decode(raw)
}
