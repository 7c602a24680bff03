package validate

import (
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// step is a key of a map, or an index of a list.
type step struct {
	key   string
	index int
	item  bool
}

// path leads from an object's root to a field, which need not exist.
type path []step

func keys(names ...string) path { return path(nil).child(names...) }

func (p path) child(names ...string) path {
	p = slices.Clip(p)
	for _, name := range names {
		p = append(p, step{key: name})
	}
	return p
}

func (p path) parent() path { return p[:max(0, len(p)-1)] }

// name is the last key.
func (p path) name() string {
	for _, s := range slices.Backward(p) {
		if !s.item {
			return s.key
		}
	}
	return ""
}

// holds reports whether the other path is this one, or lies below it.
func (p path) holds(other path) bool { return len(p) <= len(other) && slices.Equal(p, other[:len(p)]) }

func (p path) overlaps(other path) bool { return p.holds(other) || other.holds(p) }

// passes reports whether any of the names is a key on the path.
func (p path) passes(names ...string) bool {
	return slices.ContainsFunc(p, func(s step) bool { return slices.Contains(names, s.key) })
}

func (p path) String() string {
	var text strings.Builder
	for _, s := range p {
		switch {
		case s.item:
			text.WriteString("[" + strconv.Itoa(s.index) + "]")
		case !isPlainKey(s.key):
			text.WriteString("[" + quote(s.key) + "]")
		default:
			text.WriteString("." + s.key)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

func isPlainKey(key string) bool {
	return key != "" && len(key) <= longestQuote && !strings.ContainsFunc(key, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`.[]"`, r)
	})
}

// short is the end of the path, which is enough beside a line number: containers[0].ports[1].name.
func (p path) short() string {
	const shownKeys = 3
	start := len(p)
	for named := 0; start > 0 && named < shownKeys; {
		if start--; !p[start].item {
			named++
		}
	}
	for start > 0 && start < len(p)-1 && (p[start].key == "spec" || p[start].key == "template") {
		start++
	}
	return p[start:].String()
}

func (s step) in(node *value.Node) *value.Node {
	switch {
	case node.IsUnknown():
		return nil
	case s.item:
		return node.Index(s.index)
	}
	return node.Get(s.key)
}

// follow returns the deepest node on the path, and how many steps lead to it.
func (p path) follow(root *value.Node) (node *value.Node, steps int) {
	for i, s := range p {
		next := s.in(root)
		if next == nil {
			return root, i
		}
		root = next
	}
	return root, len(p)
}

func (p path) exists(root *value.Node) bool {
	_, steps := p.follow(root)
	return steps == len(p)
}

// walk visits all that lies below a node. The path is only valid during the call.
func (p path) walk(node *value.Node, visit func(path, *value.Node)) {
	for key, child := range node.Fields() {
		at := append(p, step{key: key}) //nolint:gocritic // Siblings take turns at one backing array.
		visit(at, child)
		at.walk(child, visit)
	}
	if node.Kind() != value.List {
		return
	}
	for i := range node.Len() {
		at := append(p, step{index: i, item: true}) //nolint:gocritic // As above.
		visit(at, node.Index(i))
		at.walk(node.Index(i), visit)
	}
}

// parsePath reads a path as the server prints it. The server quotes no key, so the tree decides
// where a key with dots in it ends.
func parsePath(text string, node *value.Node) (p path) {
	if text == "<nil>" {
		return nil
	}
	for text = strings.TrimPrefix(text, "."); text != ""; text = strings.TrimPrefix(text, ".") {
		var next step
		next, text = nextStep(text, node)
		p, node = append(p, next), next.in(node)
	}
	return p
}

func nextStep(text string, node *value.Node) (next step, rest string) {
	if inner, bracketed := strings.CutPrefix(text, "["); bracketed {
		for end := range len(inner) {
			if inner[end] == ']' && node.Kind() == value.Map && node.Get(inner[:end]) != nil {
				return step{key: inner[:end]}, inner[end+1:]
			}
		}
		key, rest, _ := strings.Cut(inner, "]")
		if index, err := strconv.Atoi(key); err == nil && node.Kind() != value.Map {
			return step{index: index, item: true}, rest
		}
		return step{key: key}, rest
	}
	shortest, chosen := -1, -1
	for end := 1; end <= len(text); end++ {
		if end < len(text) && text[end] != '.' && text[end] != '[' {
			continue
		}
		if shortest < 0 {
			shortest = end
		}
		if node.Kind() == value.Map && node.Get(text[:end]) != nil {
			chosen = end
		}
	}
	chosen = max(chosen, shortest)
	if index, err := strconv.Atoi(text[:chosen]); err == nil && node.Kind() == value.List {
		return step{index: index, item: true}, text[chosen:]
	}
	return step{key: text[:chosen]}, text[chosen:]
}
