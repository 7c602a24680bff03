// Package value is the tree that every input becomes. Each node knows where it came from, and may
// be unknown or secret. Every reading method accepts a nil node, which stands for an absent field.
package value

import (
	"iter"
	"unsafe"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// Kind is the type of a value, as kubectl would send it.
type Kind uint8

// The kinds. Unknown stands in for any of the others: a placeholder, a ciphertext, or a value that
// only an apply will decide.
const (
	Absent Kind = iota
	Null
	Bool
	Int
	Float
	String
	Map
	List
	Unknown
)

func (k Kind) String() string {
	return [...]string{"absent", "null", "boolean", "integer", "number", "string", "map", "list", "unknown"}[k]
}

type flags uint8

const (
	secret flags = 1 << iota
	// literal marks a YAML "|" block. Its width field then holds the block's indentation.
	literal
	hasChildren
)

// Node is one value, together with its key if it is a field of a map.
type Node struct {
	// This forbids ==, which would compare where the text lies and not the text: use Equal.
	_ [0]func()

	origin  *source.Origin
	keyData *byte
	// content is a scalar's text, or the children of a map or list: see storage.go.
	content           unsafe.Pointer
	keyLength, length uint32

	line, column, width int32
	keyLine, keyColumn  int32
	keyWidth            uint16
	kind                Kind
	flags               flags
}

// Kind is Absent for a nil node.
func (n *Node) Kind() Kind {
	if n == nil {
		return Absent
	}
	return n.kind
}

// IsSet reports whether the value is present and not null.
func (n *Node) IsSet() bool { return n.Kind() > Null }

// IsUnknown reports whether the value will only be decided later.
func (n *Node) IsUnknown() bool { return n.Kind() == Unknown }

// IsSecret reports whether the value must stay out of every output.
func (n *Node) IsSecret() bool { return n != nil && n.flags&secret != 0 }

// Key is the name of the field, or empty for a root or a list item.
func (n *Node) Key() string {
	if n == nil {
		return ""
	}
	return n.key()
}

// Get follows keys through maps. Whatever lies below an unknown value is unknown too, so Get
// returns that value.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		if n.IsUnknown() {
			return n
		}
		n = n.field(key)
	}
	return n
}

func (n *Node) field(key string) *Node {
	if n.Kind() != Map {
		return nil
	}
	fields := n.children()
	for i := range fields {
		if fields[i].key() == key {
			return &fields[i]
		}
	}
	return nil
}

// Index returns an item of a list. Like Get, it passes an unknown value on.
func (n *Node) Index(i int) *Node {
	if n.IsUnknown() {
		return n
	}
	if n.Kind() != List || i < 0 || i >= len(n.children()) {
		return nil
	}
	return &n.children()[i]
}

// Len counts the fields of a map or the items of a list.
func (n *Node) Len() int {
	if n == nil {
		return 0
	}
	return len(n.children())
}

// Items yields the items of a list, and nothing for any other kind.
func (n *Node) Items() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		if n.Kind() != List {
			return
		}
		for i := range n.children() {
			if !yield(&n.children()[i]) {
				return
			}
		}
	}
}

// Fields yields the fields of a map in their written order, and nothing for any other kind.
func (n *Node) Fields() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		if n.Kind() != Map {
			return
		}
		for i := range n.children() {
			if !yield(n.children()[i].key(), &n.children()[i]) {
				return
			}
		}
	}
}

// Walk visits the node and all below it, parents first. It skips what lies below a node for which
// visit returns false.
func (n *Node) Walk(visit func(*Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	for i := range n.children() {
		n.children()[i].Walk(visit)
	}
}

// Equal compares content, whatever the positions and the order of keys.
func (n *Node) Equal(other *Node) bool {
	if n.Kind() != other.Kind() || n.Len() != other.Len() {
		return false
	}
	switch n.Kind() {
	case Absent, Null:
		return true
	case Map, List:
		for i := range n.children() {
			mine, theirs := &n.children()[i], &other.children()[i]
			if mine.key() != theirs.key() {
				theirs = other.field(mine.key())
			}
			if !mine.Equal(theirs) {
				return false
			}
		}
		return true
	default:
		return n.Canonical() == other.Canonical()
	}
}
