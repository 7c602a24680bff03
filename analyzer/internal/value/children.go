package value

// WithChildren returns a copy of a map or list that has other fields or items, of which it takes ownership.
func (n *Node) WithChildren(children []Node) *Node {
	changed := *n
	changed.children = children
	return &changed
}
