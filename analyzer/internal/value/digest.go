package value

import (
	"reflect"

	"github.com/klint-dev/klint/analyzer/internal/digest"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// Digest stands for the tree's content, places and marks.
func (n *Node) Digest() digest.Sum {
	h := digest.New()
	var origin *source.Origin
	n.Walk(func(node *Node) bool {
		h.Text(node.key())
		h.Text(node.text())
		for _, number := range [...]int32{
			int32(node.kind), int32(node.flags), int32(node.length), node.line, node.column, node.width,
			node.keyLine, node.keyColumn, int32(node.keyWidth),
		} {
			h.Number(int64(number))
		}
		// Most nodes have the origin of the one before.
		if node.origin == origin {
			h.Number(-1)
		} else {
			origin = node.origin
			digestOrigin(h, origin)
		}
		return true
	})
	return h.Sum()
}

func digestOrigin(h *digest.Hasher, origin *source.Origin) {
	if origin == nil {
		h.Number(0)
		return
	}
	h.Number(1 + int64(origin.Privacy))
	h.Text(origin.File)
	h.Value(reflect.ValueOf(origin.Also))
}
