package run

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/filter"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// report puts findings in the user's terms: paths from the working folder, and fingerprints.
func (m *Model) report(judged verdict, rules *Rules) *report.Report {
	findings := filter.OnceForEachTarget(judged.findings)
	result := &report.Report{Version: 1, Findings: make([]report.Finding, len(findings)), Rules: rules.All}
	result.Summary = report.Summary{Skipped: m.skipped(), Suppressed: judged.suppressed, Old: judged.old}
	for _, idle := range rules.policies.Idle {
		result.Summary.Skipped = append(result.Summary.Skipped, report.Skip{File: idle.File, Reason: idle.Reason})
	}
	// "never" parses as no severity.
	result.FailOn, _ = finding.ParseSeverity(cmp.Or(rules.settings.FailOn, finding.Warning.String()))
	fromTop := m.repositoryPaths()
	result.Summary.Files, result.Summary.Objects = m.count()
	lines := &lineReader{model: m}
	repeats := map[string]int{}
	for i, found := range findings {
		identity := strings.Join([]string{found.Rule, found.At.File(), found.Object, found.Path.Stable, found.Target}, "\x00")
		repeats[identity]++
		fingerprint := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", identity, repeats[identity]))
		result.Findings[i] = report.Finding{
			Rule: found.Rule, Severity: found.Severity.String(), Message: found.Message, Help: found.Help,
			File: m.Shown(found.At.File()), RepositoryFile: fromTop(found.At.File()), Line: found.At.Line, Column: found.At.Column,
			EndLine: found.At.Line, EndColumn: found.At.Column + found.At.Width,
			Object: found.Object, Path: found.Path.Exact, Related: m.related(found, fromTop), Fingerprint: hex.EncodeToString(fingerprint[:16]),
			Excerpt: func() (source.Excerpt, bool) { return lines.quote(found.At) },
		}
		result.Summary.Count(found.Severity)
	}
	slices.SortStableFunc(result.Findings, func(a, b report.Finding) int { return cmp.Compare(a.File, b.File) })
	return result
}

// repositoryPaths names files as CI systems want them: from the top of the repository.
func (m *Model) repositoryPaths() func(name string) string {
	top, found := tree.RepositoryTop(m.Workspace.Base)
	if !found {
		// Without git, GitHub's checkout unpacks an archive there.
		top = os.Getenv("GITHUB_WORKSPACE")
	}
	return func(name string) string {
		relative, err := filepath.Rel(top, filepath.Join(m.Workspace.Base, filepath.FromSlash(name)))
		if _, isStream := m.Texts[name]; isStream || err != nil || !filepath.IsLocal(relative) {
			return m.Shown(name)
		}
		return filepath.ToSlash(relative)
	}
}

func (m *Model) related(found finding.Finding, fromTop func(string) string) []report.Related {
	places := found.Related
	if found.At.Origin != nil && found.At.Origin.Also != nil {
		places = append(slices.Clip(places), *found.At.Origin.Also)
	}
	related := []report.Related{}
	for _, place := range places {
		if place.At.Origin != nil {
			related = append(related, report.Related{
				Message: place.Message, File: m.Shown(place.At.File()), RepositoryFile: fromTop(place.At.File()), Line: place.At.Line, Column: place.At.Column,
			})
		}
	}
	return related
}

func (m *Model) count() (files, objects int) {
	covered := map[string]bool{}
	for _, unit := range m.Checked {
		for _, file := range unit.Files {
			if m.Request.Covers(file) {
				covered[file] = true
			}
		}
		for _, o := range unit.Objects {
			if o.Role <= object.Fragment && (unit.Built || covered[o.Root.Span().File()]) {
				objects++
			}
		}
	}
	return len(covered), objects
}

func (m *Model) skipped() []report.Skip {
	skipped := []report.Skip{}
	for _, skip := range m.Skipped {
		if m.Request.Covers(skip.File) && path.Base(skip.File) != discover.ConfigFile {
			skipped = append(skipped, report.Skip{File: m.Shown(skip.File), Reason: skip.Reason, Loud: skip.Loud})
		}
	}
	slices.SortStableFunc(skipped, func(a, b report.Skip) int { return cmp.Compare(a.File, b.File) })
	return skipped
}

// lineReader reads source lines for excerpts. Findings come file by file, so it keeps one file.
type lineReader struct {
	model *Model
	file  string
	lines []string
}

func (r *lineReader) quote(at source.Span) (source.Excerpt, bool) {
	if r.file != at.File() {
		r.file, r.lines = at.File(), slices.Collect(strings.Lines(r.model.text(at.File(), source.MaxDocumentBytes)))
	}
	if at.Line < 1 || at.Line > len(r.lines) || at.Width == 0 && at.Column == 1 {
		return source.Excerpt{}, false
	}
	return source.Quote(r.lines[at.Line-1], at), true
}
