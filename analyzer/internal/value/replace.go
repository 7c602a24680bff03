package value

// Replace gives the node another's content and place, under its own key, and stays secret if it was.
// It is only for trees that share no nodes, such as those read from JSON.
func (n *Node) Replace(content Node) {
	wasSecret := n.IsSecret()
	content.setKey(n.key())
	content.keyLine, content.keyColumn, content.keyWidth = n.keyLine, n.keyColumn, n.keyWidth
	*n = content
	if wasSecret {
		n.MarkSecret()
	}
}

// Rename changes a field's key. Like Replace, it changes the tree itself.
func (n *Node) Rename(key string) { n.setKey(key) }

// TakeLiterally turns text that only looks like a placeholder back into a string, here and below:
// in what a tool has already evaluated, ${aws:username} means itself.
func (n *Node) TakeLiterally() {
	n.Walk(func(below *Node) bool {
		if below.kind == Unknown && below.text() != "" {
			below.kind = String
		}
		return true
	})
}
