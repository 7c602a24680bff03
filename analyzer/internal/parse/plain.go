package parse

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// plainReader reads the YAML that most manifests are written in, several times faster than the
// decoder: block maps and lists, with ASCII values that fit on a line or are "|" blocks. It has the decoder read any other
// value. At an anchor, and at every fault, it gives up, so the decoder stays the judge. A fuzz test holds the two equal.
type plainReader struct {
	origin *source.Origin
	// rest is the text after the current line.
	rest string
	// line is the current line, of which the first indent bytes have been dealt with. At the end of the text indent is -1.
	line           string
	number, indent int
	depth          int
	stack          []value.Node
	// isASCII means that no line has a tab or a wider character, so no scalar need be searched for one.
	isASCII bool
}

const (
	deepestPlain = 64
	// The decoder refuses a key of more than 1024 characters.
	longestPlainKey = 512
)

var plainReaders = sync.Pool{New: func() any { return new(plainReader) }}

func readPlain(document Document) (root value.Node, ok bool) {
	isASCII := isPlainASCII(document.Text)
	if !isASCII && !isPlainUnicode(document.Text) {
		return root, false
	}
	r := plainReaders.Get().(*plainReader)
	defer plainReaders.Put(r)
	*r = plainReader{origin: document.Origin, rest: document.Text, number: document.Line - 1, stack: r.stack[:0], isASCII: isASCII}
	if r.advance(); r.indent < 0 {
		return root, false
	}
	root, ok = r.blockMap()
	return root, ok && r.indent < 0
}

func isPlainASCII(text string) bool {
	for i := range len(text) {
		if c := text[i]; c-' ' > '~'-' ' && c != '\n' && (c != '\r' || !strings.HasPrefix(text[i+1:], "\n")) {
			return false
		}
	}
	return true
}

// isPlainUnicode is false of a text with a character that the decoder refuses, skips, or takes as the end of a line.
func isPlainUnicode(text string) bool {
	for i, c := range text {
		switch {
		case ' ' <= c && c <= '~', c == '\n', c == '\t', c == '\r' && strings.HasPrefix(text[i+1:], "\n"):
		case c < '\u00a0', c == '\u2028', c == '\u2029', c == '\ufeff', utf8.RuneError <= c && c <= '\uffff':
			return false
		}
	}
	return true
}

// advance moves to the next line that has content.
func (r *plainReader) advance() {
	for r.rest != "" {
		r.line, r.rest, _ = strings.Cut(r.rest, "\n")
		r.line = strings.TrimSuffix(r.line, "\r")
		r.number++
		if r.indent = r.skipSpaces(0); r.indent < len(r.line) && r.line[r.indent] != '#' {
			return
		}
	}
	r.indent = -1
}

func (r *plainReader) skipSpaces(offset int) int {
	for offset < len(r.line) && r.line[offset] == ' ' {
		offset++
	}
	return offset
}

// endsLine reports whether only spaces and a comment follow.
func (r *plainReader) endsLine(offset int) bool {
	next := r.skipSpaces(offset)
	return next == len(r.line) || next > offset && r.line[next] == '#'
}

func (r *plainReader) span(start, end int) source.Span {
	return source.Span{Origin: r.origin, Line: r.number, Column: start + 1, Width: end - start}
}

func (r *plainReader) atItem() bool {
	return r.indent >= 0 && strings.HasPrefix(r.line[r.indent:], "- ")
}

// collect takes what was pushed since first off the stack, as a map or a list.
func (r *plainReader) collect(first int, isMap bool, at source.Span) (value.Node, bool) {
	children := slices.Clone(r.stack[first:])
	r.stack = r.stack[:first]
	r.depth--
	if isMap {
		return value.NewMap(children, at), firstRepeat(children) < 0
	}
	return value.NewList(children, at), true
}

func (r *plainReader) blockMap() (node value.Node, ok bool) {
	indent, first, at := r.indent, len(r.stack), r.span(r.indent, r.indent+1)
	if r.depth++; r.depth > deepestPlain {
		return node, false
	}
	for r.indent == indent {
		key, colon := r.key(indent, false)
		if colon < 0 {
			return node, false
		}
		keyAt := r.span(indent, colon)
		if node, ok = r.blockValue(colon+1, indent); !ok {
			return node, false
		}
		r.stack = append(r.stack, value.Field(key, keyAt, node))
	}
	node, ok = r.collect(first, true, at)
	return node, ok && r.indent < indent
}

// blockValue reads what follows the colon of a key that stands at indent.
func (r *plainReader) blockValue(offset, indent int) (value.Node, bool) {
	if !r.endsLine(offset) {
		return r.lineValue(r.skipSpaces(offset), indent)
	}
	null := value.NewScalar(value.Null, "", r.span(offset, offset))
	switch r.advance(); {
	case r.indent >= indent && r.atItem():
		return r.blockList()
	case r.indent > indent:
		return r.blockMap()
	}
	return null, true
}

func (r *plainReader) blockList() (node value.Node, ok bool) {
	indent, first, at := r.indent, len(r.stack), r.span(r.indent, r.indent+1)
	r.depth++
	for r.indent == indent && r.atItem() {
		if r.endsLine(indent + 1) {
			return node, false
		}
		start := r.skipSpaces(indent + 1)
		if _, colon := r.key(start, false); colon >= 0 {
			r.indent = start
			node, ok = r.blockMap()
		} else {
			node, ok = r.lineValue(start, indent)
		}
		if !ok {
			return node, false
		}
		r.stack = append(r.stack, node)
	}
	node, _ = r.collect(first, false, at)
	return node, r.indent <= indent
}

// lineValue reads a value that starts on the current line, and moves past it.
func (r *plainReader) lineValue(start, parentIndent int) (value.Node, bool) {
	line, rest, number, depth, stacked := r.line, r.rest, r.number, r.depth, len(r.stack)
	// A deeper line that follows continues the value, or is a fault.
	if node, ok := r.simpleValue(start, parentIndent); ok && r.indent <= parentIndent {
		return node, true
	}
	r.line, r.rest, r.number, r.depth, r.stack = line, rest, number, depth, r.stack[:stacked]
	return r.decodedValue(parentIndent)
}

func (r *plainReader) simpleValue(start, parentIndent int) (value.Node, bool) {
	if r.line[start] == '|' {
		return r.literal(start, parentIndent)
	}
	node, end := r.inline(start, false)
	if end < 0 || !r.endsLine(end) {
		return node, false
	}
	r.advance()
	return node, true
}

// decodedValue gives the decoder the one field or item that stands at indent, with the deeper lines that follow it.
func (r *plainReader) decodedValue(indent int) (node value.Node, ok bool) {
	if r.rest == "" {
		// Whether the last line has an end is no longer known, and a block's text depends on that.
		return node, false
	}
	length := 0
	for line := range strings.Lines(r.rest) {
		content := strings.TrimLeft(line, " ")
		if len(line)-len(content) <= indent && strings.TrimRight(content, "\r\n") != "" {
			break
		}
		length += len(line)
	}
	entry := Document{Text: strings.Repeat(" ", indent) + r.line[indent:] + "\n" + r.rest[:length], Line: r.number, Origin: r.origin}
	holder, err := decode(entry.Text)
	if err != nil || holder == nil || len(holder.Content) == 0 {
		return node, false
	}
	converter := newConverter(entry)
	node, stopped := converter.convert(holder.Content[len(holder.Content)-1], r.depth+1)
	r.number += strings.Count(r.rest[:length], "\n")
	r.rest = r.rest[length:]
	r.advance()
	return node, stopped == nil && converter.anchors == nil && len(converter.faults) == 0 && !converter.braces
}

func (r *plainReader) literal(start, parentIndent int) (node value.Node, ok bool) {
	at, header := r.span(start, start+1), strings.TrimRight(r.line[start:], " ")
	content := strings.TrimLeft(r.rest, " ")
	indent := len(r.rest) - len(content)
	if header != "|" && header != "|-" || indent <= parentIndent || content == "" || strings.ContainsAny(content[:1], "\n\r\t") {
		return node, false
	}
	var text strings.Builder
	for line := range strings.Lines(r.rest) {
		spaces := len(line) - len(strings.TrimLeft(line, " "))
		if strings.HasSuffix(line, "\r\n") {
			return node, false
		}
		if spaces < indent && spaces < len(line) && line[spaces] != '\n' {
			break
		}
		text.WriteString(line[min(spaces, indent):])
		r.rest, r.number = r.rest[len(line):], r.number+1
	}
	kept := len(strings.TrimRight(text.String(), "\n"))
	if header == "|" {
		kept = min(kept+1, text.Len())
	}
	node = value.NewString(text.String()[:kept], at)
	node.MarkLiteral(indent)
	r.advance()
	return node, true
}
