package parse

import (
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// The methods here read within one line. Each returns the offset after what it read, or -1 to give up.

// key returns a key that is a plain string, and the offset of its colon.
func (r *plainReader) key(start int, inFlow bool) (key string, colon int) {
	key, colon, quoted := r.scalar(start, inFlow)
	switch {
	case colon < 0 || colon == len(r.line) || r.line[colon] != ':' || colon-start > longestPlainKey:
	case colon+1 < len(r.line) && r.line[colon+1] != ' ':
	case key == "" || key == "<<" || !quoted && PlainKind(key) != value.String:
	default:
		return key, colon
	}
	return "", -1
}

func (r *plainReader) inline(start int, inFlow bool) (value.Node, int) {
	if start < len(r.line) && (r.line[start] == '[' || r.line[start] == '{') {
		return r.flow(start)
	}
	text, end, quoted := r.scalar(start, inFlow)
	if quoted {
		return value.NewString(text, r.span(start, end)), end
	}
	return plainScalar(text, r.span(start, end)), end
}

func (r *plainReader) scalar(start int, inFlow bool) (text string, end int, quoted bool) {
	text, end, quoted = r.anyScalar(start, inFlow)
	if !r.isASCII && !isPlainASCII(text) {
		// Columns count characters, and a tab may or may not be part of the text.
		return "", -1, false
	}
	return text, end, quoted
}

func (r *plainReader) anyScalar(start int, inFlow bool) (text string, end int, quoted bool) {
	if start == len(r.line) {
		return "", -1, false
	}
	switch first := r.line[start]; first {
	case '"', '\'':
		length := strings.IndexByte(r.line[start+1:], first)
		if length < 0 || first == '"' && strings.IndexByte(r.line[start+1:start+1+length], '\\') >= 0 {
			return "", -1, false
		}
		return r.line[start+1 : start+1+length], start + length + 2, true
	case '?', ':', ',', '[', ']', '{', '}', '#', '&', '*', '!', '|', '>', '%', '@', '`':
		return "", -1, false
	}
	if end = r.plainEnd(start, inFlow); end < 0 {
		return "", -1, false
	}
	text = strings.TrimRight(r.line[start:end], " ")
	if first := text[0]; (first == '-' || first == '+' || first == '.') && isMarkOrSpecial(text) {
		return "", -1, false
	}
	return text, start + len(text), false
}

func isMarkOrSpecial(text string) bool {
	return text == "-" || strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "---") || strings.HasPrefix(text, "...") ||
		isNotFinite(text)
}

func (r *plainReader) plainEnd(start int, inFlow bool) int {
	line := r.line
	for end := start + 1; end < len(line); end++ {
		switch line[end] {
		case ':':
			if end+1 == len(line) || line[end+1] == ' ' {
				return end
			}
			if inFlow && strings.IndexByte(",[]{}", line[end+1]) >= 0 {
				return -1
			}
		case '#':
			if line[end-1] == ' ' {
				return end
			}
		case ',', '[', ']', '{', '}', '?':
			if inFlow {
				return end
			}
		}
	}
	return len(line)
}

func (r *plainReader) flow(start int) (node value.Node, end int) {
	isMap, closing := r.line[start] == '{', r.line[start]+2
	first, at := len(r.stack), r.span(start, start+1)
	if r.depth++; r.depth > deepestPlain {
		return node, -1
	}
	for end = r.skipSpaces(start + 1); end == len(r.line) || r.line[end] != closing; {
		if len(r.stack) > first {
			if end == len(r.line) || r.line[end] != ',' {
				return node, -1
			}
			end = r.skipSpaces(end + 1)
		}
		if node, end = r.flowEntry(end, isMap); end < 0 {
			return node, -1
		}
		r.stack, end = append(r.stack, node), r.skipSpaces(end)
	}
	node, ok := r.collect(first, isMap, at)
	if !ok {
		return node, -1
	}
	return node, end + 1
}

func (r *plainReader) flowEntry(start int, hasKey bool) (value.Node, int) {
	if !hasKey {
		return r.inline(start, true)
	}
	key, colon := r.key(start, true)
	if colon < 0 {
		return value.Node{}, -1
	}
	node, end := r.inline(r.skipSpaces(colon+1), true)
	return value.Field(key, r.span(start, colon), node), end
}
