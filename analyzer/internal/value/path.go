package value

import (
	"strconv"
	"strings"
)

// Path names a node by the steps that lead to it.
type Path struct {
	// Exact is as people write it: spec.ports[0].name.
	Exact string
	// Stable names list items by their name, or not at all, so that it survives reordering.
	Stable string
}

// PathTo searches below n for the target. It returns the zero Path if the target is not there.
func (n *Node) PathTo(target *Node) Path {
	var exact, stable strings.Builder
	parent := n
	for _, i := range n.stepsTo(target, nil) {
		child := &parent.children()[i]
		if parent.kind == List {
			exact.WriteString("[" + strconv.Itoa(i) + "]")
			stable.WriteString("[" + child.itemName() + "]")
		} else {
			step := keyStep(child.ShownKey())
			exact.WriteString(step)
			stable.WriteString(step)
		}
		parent = child
	}
	return Path{strings.TrimPrefix(exact.String(), "."), strings.TrimPrefix(stable.String(), ".")}
}

func (n *Node) stepsTo(target *Node, steps []int) []int {
	for i := range n.Len() {
		child := &n.children()[i]
		if child == target {
			return append(steps, i)
		}
		if len(child.children()) > 0 {
			if found := child.stepsTo(target, append(steps, i)); found != nil {
				return found
			}
		}
	}
	return nil
}

func (n *Node) itemName() string {
	for _, key := range []string{"name", "host", "path"} {
		if name := n.field(key); name.Kind() == String && !name.IsSecret() {
			return name.text()
		}
	}
	return ""
}

func keyStep(key string) string {
	if key == "" || strings.ContainsAny(key, `.[]" `) {
		return "[" + strconv.Quote(key) + "]"
	}
	return "." + key
}

// Find follows a path such as spec.ports[0].name, metadata.labels["a.b/c"] or data[key.txt]. It
// returns the deepest node that exists, and whether that is the one named.
func (n *Node) Find(path string) (*Node, bool) {
	for path = strings.TrimPrefix(path, "."); path != ""; path = strings.TrimPrefix(path, ".") {
		if n.IsUnknown() {
			return n, true
		}
		child, rest := n.step(path)
		if child == nil {
			return n, false
		}
		n, path = child, rest
	}
	return n, n != nil
}

func (n *Node) step(path string) (child *Node, rest string) {
	if inner, bracketed := strings.CutPrefix(path, "["); bracketed {
		if quoted, err := strconv.QuotedPrefix(inner); err == nil {
			key, _ := strconv.Unquote(quoted)
			return n.field(key), strings.TrimPrefix(inner[len(quoted):], "]")
		}
		key, rest, _ := strings.Cut(inner, "]")
		return n.child(key), rest
	}
	// A key may hold dots itself, so try ever longer ones.
	for end := range len(path) + 1 {
		if end == len(path) || path[end] == '.' || path[end] == '[' {
			if child := n.child(path[:end]); child != nil {
				return child, path[end:]
			}
		}
	}
	return nil, ""
}

func (n *Node) child(step string) *Node {
	if index, err := strconv.Atoi(step); err == nil && n.Kind() == List {
		return n.Index(index)
	}
	return n.field(step)
}
