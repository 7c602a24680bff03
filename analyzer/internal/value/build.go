package value

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// NewScalar makes a null, boolean, number or unknown value from its written form, or a string that is taken literally.
func NewScalar(kind Kind, text string, at source.Span) Node {
	scalar := Node{kind: kind, origin: at.Origin, line: narrow(at.Line), column: narrow(at.Column), width: narrow(at.Width)}
	scalar.setText(text)
	return scalar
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
	list.setChildren(items)
	return list
}

// NewMap takes ownership of fields, which are made with Field and have distinct keys.
func NewMap(fields []Node, at source.Span) Node {
	mapping := NewScalar(Map, "", at)
	mapping.setChildren(fields)
	return mapping
}

// Field makes a value a field of a map. The key's span is in the value's file, and may be zero.
func Field(key string, keyAt source.Span, content Node) Node {
	content.setKey(key)
	content.placeKey(keyAt)
	return content
}

// Item makes a value a list item or a root, dropping any key that it had.
func Item(content Node) Node { return Field("", source.Span{}, content) }

// With returns a copy of a map that has the field, in place of any with that key. Aliases share
// their content, so trees are changed by copying.
func (n *Node) With(field Node) *Node {
	fields := slices.Clone(n.children())
	if old := slices.IndexFunc(fields, func(own Node) bool { return own.key() == field.key() }); old >= 0 {
		fields[old] = field
	} else {
		fields = append(fields, field)
	}
	return n.WithChildren(fields)
}

// Without returns a copy of a map that lacks the keys.
func (n *Node) Without(keys ...string) *Node {
	return n.WithChildren(slices.DeleteFunc(slices.Clone(n.children()), func(field Node) bool { return slices.Contains(keys, field.key()) }))
}

// WithChildren returns a copy of a map or list that has other fields or items, of which it takes ownership.
func (n *Node) WithChildren(children []Node) *Node {
	changed := *n
	if n.kind == Map || n.kind == List {
		changed.setChildren(children)
	}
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

// MarkSecretAs marks each value whose counterpart in another tree is secret. Items of lists may have moved, so one
// secret in a list of another length marks the whole list.
func (n *Node) MarkSecretAs(other *Node) {
	switch {
	case n == nil || other == nil:
	case other.IsSecret(), n.kind == List && n.Len() != other.Len() && other.HoldsSecret():
		n.MarkSecret()
	case n.kind == List:
		for i := range n.children() {
			n.Index(i).MarkSecretAs(other.Index(i))
		}
	case other.HoldsSecret():
		for key, field := range n.Fields() {
			field.MarkSecretAs(other.field(key))
		}
	}
}

// HoldsSecret reports whether the value, or any below it, is secret.
func (n *Node) HoldsSecret() (holds bool) {
	n.Walk(func(below *Node) bool {
		holds = holds || below.IsSecret()
		return !holds
	})
	return holds
}
