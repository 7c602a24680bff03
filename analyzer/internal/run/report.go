package run

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/filter"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// report selects what the user asked about, and puts it in the user's terms.
func (m *Model) report(judged verdict, rules *Rules) *report.Report {
	result := &report.Report{Version: 1, Findings: []report.Finding{}, Rules: rules.All, Summary: m.summary(judged, rules)}
	// "never" parses as no severity.
	result.FailOn, _ = finding.ParseSeverity(cmp.Or(rules.settings.FailOn, finding.Warning.String()))
	fromTop := m.repositoryPaths()
	lines := &lineReader{model: m}
	prints := fingerprints{}
	for i, isRepeat := range filter.Repeats(judged.findings) {
		if isRepeat {
			continue
		}
		// Every finding is counted, so that a partial run gives the fingerprints of a full one.
		found := judged.findings[i]
		fingerprint := prints.next(found)
		switch {
		case !m.concerns(found):
		case judged.old != nil && judged.old[i]:
			result.Summary.CountOld(found.Severity)
		default:
			result.Summary.Count(found.Severity)
			found = inProgram(found)
			result.Findings = append(result.Findings, report.Finding{
				Rule: found.Rule, Severity: found.Severity.String(), Message: found.Message, Help: found.Help,
				File: m.Shown(found.At.File()), RepositoryFile: fromTop(found.At.File()),
				Line: found.At.Line, Column: found.At.Column, EndLine: found.At.Line, EndColumn: found.At.Column + found.At.Width,
				Object: found.Object, Path: found.Path.Exact, Related: m.related(found, fromTop), Fingerprint: fingerprint,
				OfResource: found.OfResource, Value: m.valueOf(found),
				Fixes: m.fixesOf(found, fromTop, lines), AbsoluteFile: m.Workspace.Absolute(found.At.File()),
				Excerpt: func() (source.Excerpt, bool) { return lines.quote(found) },
			})
		}
	}
	slices.SortStableFunc(result.Findings, func(a, b report.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
	return result
}

// fingerprints counts the findings of each identity, which tells those apart that share one.
type fingerprints map[string]int

func (seen fingerprints) next(found finding.Finding) string {
	identity := strings.Join([]string{found.Rule, found.At.File(), found.Object, found.Path.Stable, found.Cause()}, "\x00")
	seen[identity]++
	digest := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", identity, seen[identity]))
	return hex.EncodeToString(digest[:16])
}

// repositoryPaths names files as CI systems want them: from the top of the repository.
func (m *Model) repositoryPaths() func(name string) string {
	top, found := tree.RepositoryTop(m.Workspace.Base)
	if !found {
		// Without git, GitHub's checkout unpacks an archive there.
		top = os.Getenv("GITHUB_WORKSPACE")
	}
	return func(name string) string {
		relative, err := filepath.Rel(top, m.Workspace.Absolute(name))
		if _, isStream := m.Texts[name]; isStream || err != nil || !filepath.IsLocal(relative) {
			return m.Shown(name)
		}
		return filepath.ToSlash(relative)
	}
}

func (m *Model) valueOf(found finding.Finding) report.Place {
	at := m.writtenAt(found.At)
	if at.File() == found.At.File() {
		return report.Place{}
	}
	return report.Place{
		AbsoluteFile: m.Workspace.Absolute(at.File()), Line: at.Line, Column: at.Column, EndColumn: at.Column + at.Width,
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
				Message:        place.Message,
				File:           m.Shown(place.At.File()),
				RepositoryFile: fromTop(place.At.File()),
				AbsoluteFile:   m.Workspace.Absolute(place.At.File()),
				Line:           place.At.Line,
				Column:         place.At.Column,
			})
		}
	}
	return related
}

// lineReader reads source lines for excerpts. Findings come file by file, so it keeps one file.
type lineReader struct {
	model *Model
	file  string
	lines *secret.File
}

func (r *lineReader) of(file string) *secret.File {
	if r.lines == nil || r.file != file {
		r.file = file
		r.lines = secret.NewFile(r.model.Text(file))
	}
	return r.lines
}

func (r *lineReader) quote(found finding.Finding) (source.Excerpt, bool) {
	return r.of(found.At.File()).Quote(found.At, found.Secrets)
}
