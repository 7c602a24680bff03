package lsp

import (
	"context"
	"fmt"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/klint-dev/klint/analyzer/internal/explain"
	"github.com/klint-dev/klint/analyzer/internal/report"
)

// hover explains the findings under the cursor.
func (s *server) hover(ctx context.Context, params protocol.HoverParams) (*protocol.Hover, error) {
	return answer(ctx, s, params.TextDocument.URI, func(v view) *protocol.Hover {
		at := v.cursorAt(v.path, params.Position)
		var sections []string
		var marked protocol.Range
		for _, found := range v.findingsOn(at.line, at.line) {
			if found.Column <= at.column && at.column <= found.EndColumn {
				marked = v.diagnostic(found).Range
				sections = append(sections, fmt.Sprintf("**%s** (%s): %s\n\n%s\n\n%s", report.MarkdownText(found.Rule), found.Severity,
					report.MarkdownText(found.Message), report.MarkdownText(found.Help), explain.Text(found.Rule)))
			}
		}
		if len(sections) == 0 {
			return nil
		}
		text := strings.Join(sections, "\n\n---\n\n")
		return &protocol.Hover{Contents: protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}, Range: &marked}
	})
}
