package parse

import (
	"strings"
	"unicode/utf8"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// locator turns the decoder's positions into those of the file. The decoder also breaks lines at
// U+0085, U+2028, U+2029 and a lone CR, which editors and git do not.
type locator struct {
	text   string
	origin *source.Origin
	lines  []lineStart
	// The cursor keeps a long line from being scanned again for each of its values.
	cursor struct{ line, column, offset int }
}

type lineStart struct{ offset, fileLine, fileColumn int }

func newLocator(document Document) *locator {
	l := &locator{text: document.Text, origin: document.Origin}
	l.lines = append(make([]lineStart, 0, strings.Count(l.text, "\n")+1), lineStart{0, document.Line, 1})
	line, column := document.Line, 1
	for offset, r := range l.text {
		column++
		switch {
		case r == '\n':
			line, column = line+1, 1
		case r == '\r' && !strings.HasPrefix(l.text[offset+1:], "\n"), r == '\u0085', r == '\u2028', r == '\u2029':
		default:
			continue
		}
		l.lines = append(l.lines, lineStart{offset + utf8.RuneLen(r), line, column})
	}
	return l
}

func (l *locator) span(node *yaml.Node) source.Span {
	start := l.lines[min(max(node.Line, 1), len(l.lines))-1]
	at := source.Span{Origin: l.origin, Line: start.fileLine, Column: start.fileColumn + node.Column - 1, Width: 1}
	if node.Kind == yaml.ScalarNode {
		at.Width = writtenWidth(node, l.rest(node))
	}
	return at
}

// rest is the text from the node's first character to the end of its line.
func (l *locator) rest(node *yaml.Node) string {
	if node.Line < 1 || node.Line > len(l.lines) {
		return ""
	}
	end := len(l.text)
	if node.Line < len(l.lines) {
		end = l.lines[node.Line].offset
	}
	if l.cursor.line != node.Line || l.cursor.column > node.Column {
		l.cursor.line, l.cursor.column, l.cursor.offset = node.Line, 1, l.lines[node.Line-1].offset
	}
	for ; l.cursor.column < node.Column && l.cursor.offset < end; l.cursor.column++ {
		_, size := utf8.DecodeRuneInString(l.text[l.cursor.offset:])
		l.cursor.offset += size
	}
	return strings.TrimRight(l.text[l.cursor.offset:end], whiteSpace)
}

// writtenWidth measures a scalar as it stands on its first line, with its anchor, tag and quotes.
func writtenWidth(node *yaml.Node, rest string) int {
	start := 0
	for start < len(rest) && (rest[start] == '&' || rest[start] == '!') {
		_, after, _ := strings.Cut(rest[start:], " ")
		start = len(rest) - len(strings.TrimLeft(after, " "))
	}
	length := len(rest) - start
	switch {
	case node.Style&(yaml.DoubleQuotedStyle|yaml.SingleQuotedStyle) != 0:
		if closed := quotedLength(rest[start:]); closed > 0 {
			length = closed
		}
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		length = min(length, 1)
	default:
		length = min(length, len(node.Value))
	}
	return utf8.RuneCountInString(rest[:start+length])
}

// quotedLength is the length of the quoted scalar that text starts with, or 0 if it does not close.
func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch {
		case text[0] == '"' && text[i] == '\\', text[0] == '\'' && strings.HasPrefix(text[i:], "''"):
			i++
		case text[i] == text[0]:
			return i + 1
		}
	}
	return 0
}

// blockIndent is the indentation of the block scalar whose header is the node, or 0 if it has only empty lines.
func (l *locator) blockIndent(node *yaml.Node) int {
	if strings.Trim(node.Value, "\n") == "" {
		return 0
	}
	for line := node.Line; line < len(l.lines); line++ {
		text := l.text[l.lines[line].offset:]
		content := strings.TrimLeft(text, " ")
		if content != "" && content[0] != '\n' && content[0] != '\r' {
			return len(text) - len(content)
		}
	}
	return 0
}
