package value

import "unsafe"

// Nodes are most of klint's memory, so they hold their strings and slices without Go's wide headers:
// 56 bytes for 88. This file alone knows that. No input is near 4 GiB, so the lengths fit.

func (n *Node) key() string { return unsafe.String(n.keyData, n.keyLength) }

func (n *Node) setKey(key string) { n.keyData, n.keyLength = unsafe.StringData(key), uint32(len(key)) }

func (n *Node) text() string {
	if n.flags&hasChildren != 0 {
		return ""
	}
	return unsafe.String((*byte)(n.content), n.length)
}

func (n *Node) setText(text string) {
	n.content, n.length = unsafe.Pointer(unsafe.StringData(text)), uint32(len(text))
	n.flags &^= hasChildren
}

func (n *Node) children() []Node {
	if n.flags&hasChildren == 0 {
		return nil
	}
	return unsafe.Slice((*Node)(n.content), n.length)
}

func (n *Node) setChildren(children []Node) {
	n.content, n.length = nil, uint32(len(children))
	if len(children) > 0 {
		n.content = unsafe.Pointer(&children[0])
	}
	n.flags |= hasChildren
}
