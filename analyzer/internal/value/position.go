package value

import (
	"math"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// Span is the place that a person would edit: a scalar itself, or the key of a map, a list or an
// empty value.
func (n *Node) Span() source.Span {
	if n == nil {
		return source.Span{}
	}
	if n.keyLine != 0 && (n.kind == Map || n.kind == List || n.width == 0 && n.flags&literal == 0) {
		return n.KeySpan()
	}
	return n.ValueSpan()
}

// ValueSpan is where the value itself starts.
func (n *Node) ValueSpan() source.Span {
	if n == nil {
		return source.Span{}
	}
	at := source.Span{Origin: n.origin, Line: int(n.line), Column: int(n.column), Width: int(n.width), Secret: n.IsSecret()}
	if n.flags&literal != 0 {
		at.Width = 1
	}
	return at
}

// KeySpan is where the key stands, or the value if it has none.
func (n *Node) KeySpan() source.Span {
	if origin := n.Origin(); origin != nil && origin.Key != nil {
		return *origin.Key
	}
	if n == nil || n.keyLine == 0 {
		return n.ValueSpan()
	}
	return source.Span{Origin: n.origin, Line: int(n.keyLine), Column: int(n.keyColumn), Width: int(n.keyWidth), Secret: n.keyHoldsSecret()}
}

// Origin is the document that the value was read from.
func (n *Node) Origin() *source.Origin {
	if n == nil {
		return nil
	}
	return n.origin
}

// LiteralIndent returns the indentation of a YAML "|" block, whose lines are those of the file.
func (n *Node) LiteralIndent() (int, bool) {
	if n == nil || n.flags&literal == 0 {
		return 0, false
	}
	return int(n.width), true
}

// MarkLiteral records that the string was written as a "|" block with this indentation.
func (n *Node) MarkLiteral(indent int) {
	n.flags |= literal
	n.width = narrow(indent)
}

// Move gives the node, but not those below it, another place. A zero key span leaves it without
// one, so that findings on its key point at the value.
func (n *Node) Move(key, at source.Span) {
	n.origin, n.line, n.column, n.width = at.Origin, narrow(at.Line), narrow(at.Column), narrow(at.Width)
	n.flags &^= literal
	n.placeKey(key)
}

// MoveTo gives the node, but not those below it, the place of another.
func (n *Node) MoveTo(other *Node) {
	n.origin, n.line, n.column, n.width = other.origin, other.line, other.column, other.width
	n.keyLine, n.keyColumn, n.keyWidth = other.keyLine, other.keyColumn, other.keyWidth
	n.flags = n.flags&^literal | other.flags&literal
}

func (n *Node) placeKey(at source.Span) {
	n.keyLine, n.keyColumn, n.keyWidth = narrow(at.Line), narrow(at.Column), uint16(max(0, min(at.Width, math.MaxUint16)))
}

func narrow(number int) int32 { return int32(max(0, min(number, math.MaxInt32))) }
