package lsp

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/klint-dev/klint/analyzer/internal/filter"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/report"
)

// codeActions offers, for each finding on the chosen lines, its fix and a suppression.
func (s *server) codeActions(ctx context.Context, params protocol.CodeActionParams) ([]protocol.CodeAction, error) {
	if only := params.Context.Only; len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return nil, nil
	}
	return answer(ctx, s, params.TextDocument.URI, func(v view) []protocol.CodeAction {
		var fixes, suppressions []protocol.CodeAction
		for _, found := range v.findingsOn(int(params.Range.Start.Line)+1, int(params.Range.End.Line)+1) {
			action := func(title, path string, edits ...protocol.TextEdit) protocol.CodeAction {
				return protocol.CodeAction{
					Title: title, Kind: new(protocol.CodeActionKindQuickFix), Diagnostics: []protocol.Diagnostic{v.diagnostic(found)},
					Edit: &protocol.WorkspaceEdit{Changes: map[string][]protocol.TextEdit{v.open.uriOf(path): edits}},
				}
			}
			for _, fix := range found.Fixes {
				preferred := action(fix.Description, fix.AbsoluteFile, v.textEdits(fix)...)
				preferred.IsPreferred = new(true)
				fixes = append(fixes, preferred)
			}
			title := "Suppress " + found.Rule + " here with a klint:ignore comment"
			isOffered := slices.ContainsFunc(suppressions, func(other protocol.CodeAction) bool { return other.Title == title })
			if comment, canHold := v.suppression(found); canHold && !isOffered {
				suppressions = append(suppressions, action(title, v.path, comment))
			}
		}
		return slices.Concat(fixes, suppressions)
	})
}

func (v view) textEdits(fix report.Fix) (edits []protocol.TextEdit) {
	for _, edit := range fix.Edits {
		edits = append(edits, protocol.TextEdit{Range: v.rangeOf(fix.AbsoluteFile, edit.Line, edit.Column, edit.EndColumn), NewText: edit.Text})
	}
	return edits
}

// suppression adds a comment above the finding. JSON has none, and a template's action could join one to other text.
func (v view) suppression(found report.Finding) (comment protocol.TextEdit, canHold bool) {
	number := v.outsideText(found.Line)
	line := v.line(v.path, number)
	content := strings.TrimLeft(line, " \t")
	nearAction := strings.HasPrefix(content, "{{") || strings.HasSuffix(strings.TrimSpace(v.line(v.path, number-1)), "-}}")
	isJSON := slices.Contains([]string{".json", ".tfstate"}, filepath.Ext(v.path))
	if content == "" || nearAction || isJSON || found.Rule == filter.UnusedSuppression.ID {
		return comment, false
	}
	lineEnd := "\n"
	if strings.HasSuffix(v.lines(v.path)[0], "\r\n") {
		lineEnd = "\r\n"
	}
	text := strings.TrimSuffix(line, content) + "# " + filter.CommentMark + " " + found.Rule + " TODO: give the reason" + lineEnd
	return protocol.TextEdit{Range: v.rangeOf(v.path, number, 1, 1), NewText: text}, true
}

var opensText = lazy.Regexp(`[:-]\s+([&!]\S+\s+)*[|>][+\d-]*\s*(#.*)?$`)

// outsideText moves from within a block of text to the line that opens it, since a comment inside would become part of the text.
func (v view) outsideText(number int) int {
	depth := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	inner := depth(v.line(v.path, number))
	for above := number - 1; above >= 1 && inner > 0; above-- {
		line := v.line(v.path, above)
		if strings.TrimSpace(line) == "" || depth(line) >= inner {
			continue
		}
		if opensText().MatchString(line) && !isSibling(line, inner) {
			number = above
		}
		inner = depth(line)
	}
	return number
}

// isSibling reports whether a line of this depth is a further field of the list item that another line starts.
func isSibling(start string, depth int) bool {
	return strings.Contains(start, ":") && depth <= len(start)-len(strings.TrimLeft(start, " -"))
}
