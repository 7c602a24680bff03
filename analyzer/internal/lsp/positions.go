package lsp

import (
	"strings"
	"unicode/utf16"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/klint-dev/klint/analyzer/internal/run"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// texts converts between klint's columns, which count characters from 1, and the protocol's, which count UTF-16 units from 0.
type texts struct {
	checked *run.Result
	byPath  map[string][]string
}

func newTexts(result *run.Result) *texts { return &texts{result, map[string][]string{}} }

// lines keep their ends.
func (t *texts) lines(path string) []string {
	if t.byPath[path] == nil {
		t.byPath[path] = strings.SplitAfter(t.checked.TextOf(path), "\n")
	}
	return t.byPath[path]
}

func (t *texts) line(path string, number int) string {
	if lines := t.lines(path); number >= 1 && number <= len(lines) {
		return strings.TrimRight(lines[number-1], "\r\n")
	}
	return ""
}

func (t *texts) position(path string, line, column int) protocol.Position {
	text := t.line(path, line)
	before := utf16.Encode([]rune(text[:source.ByteOffset(text, column-1)]))
	return protocol.Position{Line: protocol.UInteger(max(line-1, 0)), Character: protocol.UInteger(len(before))}
}

func (t *texts) rangeOf(path string, line, column, endColumn int) protocol.Range {
	return protocol.Range{Start: t.position(path, line, column), End: t.position(path, line, endColumn)}
}

// cursor is a place in a file, as klint counts.
type cursor struct{ line, column int }

func (t *texts) cursorAt(path string, at protocol.Position) cursor {
	line := int(at.Line) + 1
	units := utf16.Encode([]rune(t.line(path, line)))
	return cursor{line, len(utf16.Decode(units[:min(int(at.Character), len(units))])) + 1}
}
