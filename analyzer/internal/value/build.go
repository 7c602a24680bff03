package value

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// NewScalar makes a null, boolean, number or unknown value from its written form, or a string that is taken literally.
func NewScalar(kind Kind, text string, at source.Span) Node {
	return Node{kind: kind, text: text, origin: at.Origin, line: narrow(at.Line), column: narrow(at.Column), width: narrow(at.Width)}
}

// NewString makes a string, which is unknown if it holds a placeholder.
func NewString(text string, at source.Span) Node {
	if HasPlaceholder(text) {
		return NewScalar(Unknown, text, at)
	}
	return NewScalar(String, text, at)
}

// NewUnknown makes a value of which nothing is known.
func NewUnknown(at source.Span) Node { return NewScalar(Unknown, "", at) }

// NewList takes ownership of items.
func NewList(items []Node, at source.Span) Node {
	list := NewScalar(List, "", at)
	list.children = items
	return list
}

// NewMap takes ownership of fields, which are made with Field and have distinct keys.
func NewMap(fields []Node, at source.Span) Node {
	mapping := NewScalar(Map, "", at)
	mapping.children = fields
	return mapping
}

// Field makes a value a field of a map. The key's span is in the value's file, and may be zero.
func Field(key string, keyAt source.Span, content Node) Node {
	content.key = key
	content.placeKey(keyAt)
	return content
}

// Item makes a value a list item or a root, dropping any key that it had.
func Item(content Node) Node { return Field("", source.Span{}, content) }

// With returns a copy of a map that has the field, in place of any with that key. Aliases share
// their content, so trees are changed by copying.
func (n *Node) With(field Node) *Node {
	changed := *n
	changed.children = slices.Clone(n.children)
	if old := changed.field(field.key); old != nil {
		*old = field
	} else {
		changed.children = append(changed.children, field)
	}
	return &changed
}

// Without returns a copy of a map that lacks the keys.
func (n *Node) Without(keys ...string) *Node {
	changed := *n
	changed.children = slices.DeleteFunc(slices.Clone(n.children), func(field Node) bool { return slices.Contains(keys, field.key) })
	return &changed
}

// WithChildren returns a copy of a map or list that has other fields or items, of which it takes ownership.
func (n *Node) WithChildren(children []Node) *Node {
	changed := *n
	changed.children = children
	return &changed
}

// MarkSecret keeps the value, and all below it, out of every output. Keys stay readable.
func (n *Node) MarkSecret() {
	n.Walk(func(below *Node) bool {
		below.flags |= secret
		if below.origin != nil && below.origin.Privacy == source.Public {
			below.origin.Privacy = source.Private
		}
		return true
	})
}
