package run

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// report puts findings in the user's terms: paths from the working folder, and fingerprints.
func (m *Model) report(findings []finding.Finding, rules *Rules) *report.Report {
	result := &report.Report{Version: 1, Findings: make([]report.Finding, len(findings)), Rules: rules.All}
	result.Summary = report.Summary{Skipped: m.skipped()}
	result.Summary.Files, result.Summary.Objects = m.count()
	lines := &lineReader{model: m}
	repeats := map[string]int{}
	for i, found := range findings {
		identity := strings.Join([]string{found.Rule, found.At.File(), found.Object, found.Path.Stable, found.Target}, "\x00")
		repeats[identity]++
		fingerprint := sha256.Sum256(fmt.Appendf(nil, "%s\x00%d", identity, repeats[identity]))
		result.Findings[i] = report.Finding{
			Rule: found.Rule, Severity: found.Severity.String(), Message: found.Message, Help: found.Help,
			File: m.Shown(found.At.File()), Line: found.At.Line, Column: found.At.Column,
			EndLine: found.At.Line, EndColumn: found.At.Column + found.At.Width,
			Object: found.Object, Path: found.Path.Exact, Related: m.related(found), Fingerprint: hex.EncodeToString(fingerprint[:16]),
			Excerpt: func() (source.Excerpt, bool) { return lines.quote(found.At) },
		}
		result.Summary.Count(found.Severity)
	}
	slices.SortStableFunc(result.Findings, func(a, b report.Finding) int { return cmp.Compare(a.File, b.File) })
	return result
}

func (m *Model) related(found finding.Finding) []report.Related {
	places := found.Related
	if found.At.Origin != nil && found.At.Origin.Also != nil {
		places = append(slices.Clip(places), *found.At.Origin.Also)
	}
	related := []report.Related{}
	for _, place := range places {
		if place.At.Origin != nil {
			related = append(related, report.Related{Message: place.Message, File: m.Shown(place.At.File()), Line: place.At.Line, Column: place.At.Column})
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
		if m.Request.Covers(skip.File) {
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
		text, isStream := r.model.Texts[at.File()]
		if !isStream {
			raw, err := tree.Read(r.model.Request.Tree, at.File(), source.MaxDocumentBytes, 0)
			if err == nil && !strings.HasSuffix(at.File(), ".gz") && !strings.HasSuffix(at.File(), ".zst") {
				text = source.Decode(raw)
			}
		}
		r.file, r.lines = at.File(), slices.Collect(strings.Lines(text))
	}
	if at.Line < 1 || at.Line > len(r.lines) || at.Width == 0 && at.Column == 1 {
		return source.Excerpt{}, false
	}
	return source.Quote(r.lines[at.Line-1], at), true
}
