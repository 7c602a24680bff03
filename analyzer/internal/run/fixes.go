package run

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/filter"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// fixesOf turns a finding's fix into edits. There are none unless a file that people edit has that very word at that place.
func (m *Model) fixesOf(found finding.Finding, fromTop func(string) string, lines *lineReader) []report.Fix {
	at := m.writtenAt(found.At)
	if found.Fix == nil || !m.isEditable(at.File()) || found.Fix.Quote && !m.keepsQuotes(found) {
		return []report.Fix{}
	}
	line := lines.of(at.File()).Line(at.Line)
	line = line[source.ByteOffset(line, at.Column-1):]
	fix := report.Fix{
		Description: fmt.Sprintf("Replace %s with %s", found.Fix.Old, found.Fix.New),
		File:        m.Shown(at.File()), RepositoryFile: fromTop(at.File()), AbsoluteFile: m.Workspace.Absolute(at.File()),
		Edits: editsOf(*found.Fix, line[:source.ByteOffset(line, at.Width)], at),
	}
	if found.Fix.Quote {
		fix.Description = "Put the value in quotes"
	}
	if fix.Edits == nil {
		return []report.Fix{}
	}
	return []report.Fix{fix}
}

// writtenAt leads from a chart's template to the value that it prints.
func (m *Model) writtenAt(at source.Span) source.Span {
	if at.Origin != nil && at.Origin.Also != nil && m.IsChartTemplate(at.File()) {
		return at.Origin.Also.At
	}
	return at
}

func editsOf(fix finding.Fix, written string, at source.Span) []report.Edit {
	edit := func(offset, width int, text string) report.Edit {
		return report.Edit{Line: at.Line, Column: at.Column + offset, EndLine: at.Line, EndColumn: at.Column + offset + width, Text: text}
	}
	switch {
	case fix.Quote:
		if kind := parse.PlainKind(written); kind >= value.Bool && kind <= value.Float {
			// Two insertions do not repeat the value, which may be a secret.
			return []report.Edit{edit(0, 0, `"`), edit(at.Width, 0, `"`)}
		}
	case written == fix.Old:
		return []report.Edit{edit(0, at.Width, fix.New)}
	case written == `"`+fix.Old+`"`, written == "'"+fix.Old+"'":
		return []report.Edit{edit(1, at.Width-2, fix.New)}
	}
	return nil
}

func (m *Model) isEditable(file string) bool {
	_, isStream := m.Texts[file]
	isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file)))
	_, outside := m.Request.Tree.Resolve(file)
	return isManifest && !isStream && outside == nil && !m.IsChartTemplate(file) && !isSealed(m.Text(file))
}

// isSealed reports whether SOPS has encrypted a file. Its checksum also covers the values in clear, and each
// encrypted value is tied to the keys above it, so after an edit the file can no longer be decrypted.
func isSealed(text string) bool { return strings.Contains(text, "ENC[AES256_GCM,") }

// keepsQuotes is false for a value that a template prints, or that takes the place of a variable: either loses its quotes.
func (m *Model) keepsQuotes(found finding.Finding) bool {
	for _, use := range filter.PlacesOf(found) {
		if use.Compare(m.writtenAt(found.At)) == 0 {
			continue
		}
		line := secret.NewFile(m.Text(use.File())).Line(use.Line)
		if value.HasPlaceholder(line) && !strings.Contains(line, "toYaml") && !strings.Contains(line, "toJson") {
			return false
		}
	}
	return true
}

// ChartSizes counts the values that each chart renders. An edit that changes that has reached a condition or a loop.
func (m *Model) ChartSizes() map[string]int {
	sizes := map[string]int{}
	for _, unit := range m.Units {
		for _, o := range unit.Objects {
			o.Root.Walk(func(*value.Node) bool {
				if unit.Format == object.Helm {
					sizes[unit.Name]++
				}
				return unit.Format == object.Helm
			})
		}
	}
	return sizes
}

// SecretLines returns the test of whether a line of a file may hold a secret. The file is an absolute path.
func (m *Model) SecretLines(file string) func(line int) bool {
	name := m.nameOf(file)
	readers := slices.DeleteFunc(slices.Clone(m.Units), func(unit *object.Unit) bool { return !slices.Contains(unit.Files, name) })
	known := object.SecretsOf(readers...)
	lines := secret.NewFile(m.Text(name))
	return func(line int) bool { return lines.HasSecret(line, known) }
}
