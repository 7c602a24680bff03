package parse

import (
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Embedded reads text that a value carries, possibly after decoding. In a "|" block that was not
// decoded, positions are those of the block's own lines; otherwise everything stands at the carrier,
// whose text is then never quoted. The caller marks what is secret.
func Embedded(carrier *value.Node, text string) []Document {
	at := carrier.ValueSpan()
	indent, literal := carrier.LiteralIndent()
	literal = literal && text == carrier.Text()
	origin := &source.Origin{File: at.File(), Privacy: source.Hidden}
	if at.Origin != nil {
		origin.Also = at.Origin.Also
	}
	if literal {
		origin.Privacy = source.Private
	}
	place := func(inner source.Span) source.Span {
		if !literal {
			return source.Span{Origin: origin, Line: at.Line, Column: at.Column, Width: at.Width}
		}
		return source.Span{Origin: origin, Line: at.Line + inner.Line, Column: indent + inner.Column, Width: inner.Width, Secret: inner.Secret}
	}

	documents := Documents(at.File(), text)
	// Aliases share their nodes, which must move only once.
	moved := map[*value.Node]bool{}
	for i := range documents {
		document := &documents[i]
		document.Origin, document.Line = origin, place(source.Span{Line: document.Line}).Line
		for j := range document.Faults {
			fault := &document.Faults[j]
			fault.At = place(fault.At)
			fault.At.Secret = fault.At.Secret || document.Root == nil
			for k := range fault.Related {
				fault.Related[k].At = place(fault.Related[k].At)
			}
		}
		document.Root.Walk(func(node *value.Node) bool {
			if moved[node] {
				return false
			}
			moved[node] = true
			var key source.Span
			if literal && node.Key() != "" {
				key = place(node.KeySpan())
			}
			node.Move(key, place(node.ValueSpan()))
			return true
		})
		if document.Root != nil && literal && i == 0 {
			*document.Root = value.Field(carrier.Key(), carrier.KeySpan(), *document.Root)
		}
	}
	return documents
}
