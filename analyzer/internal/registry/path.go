package registry

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Path leads from a map to values below it. It is written with dots, with [] for each item of a list, and with a key
// that has dots in brackets: spec.tls[].secretName, or metadata.annotations[example.com/owner]. A last step ** stands
// for every map at any depth, and a lone dot for the start itself.
type Path struct {
	text  string
	steps []step
}

// step is a key, or else each item of a list.
type step struct {
	key      string
	eachItem bool
}

// anyDepth is the key of the step **.
const anyDepth = "**"

// NewPath reads the written form of a path.
func NewPath(text string) Path {
	path := Path{text: text}
	for rest := strings.TrimPrefix(text, "."); rest != ""; rest = strings.TrimPrefix(rest, ".") {
		var key string
		if inside, bracketed := strings.CutPrefix(rest, "["); bracketed {
			key, rest, _ = strings.Cut(inside, "]")
			path.steps = append(path.steps, step{key: key, eachItem: key == ""})
			continue
		}
		end := strings.IndexAny(rest, ".[")
		if end < 0 {
			end = len(rest)
		}
		key = rest[:end]
		rest = rest[end:]
		path.steps = append(path.steps, step{key: key})
	}
	return path
}

func (p Path) String() string { return p.text }

// IsSet is false for the empty path.
func (p Path) IsSet() bool { return p.text != "" }

// Each visits the values at the path. The empty path leads to the start, and a field of the wrong type holds none.
func (p Path) Each(start *value.Node, visit func(*value.Node)) { each(start, p.steps, visit) }

func each(node *value.Node, steps []step, visit func(*value.Node)) {
	for i, next := range steps {
		if node == nil {
			return
		}
		if next.eachItem {
			for item := range node.Items() {
				each(item, steps[i+1:], visit)
			}
			return
		}
		if next.key == anyDepth {
			eachMap(node, visit)
			return
		}
		node = node.Get(next.key)
	}
	if node != nil {
		visit(node)
	}
}

func eachMap(start *value.Node, visit func(*value.Node)) {
	start.Walk(func(node *value.Node) bool {
		if node.Kind() == value.Map {
			visit(node)
		}
		return true
	})
}

// leadsToSeveral reports whether the path has a step that Follow cannot take.
func (p Path) leadsToSeveral() bool {
	return slices.ContainsFunc(p.steps, func(s step) bool { return s.eachItem || s.key == anyDepth })
}

// problem says what is wrong with the written form, or nothing.
func (p Path) problem() string {
	for i, s := range p.steps {
		switch {
		case s.key == anyDepth && i < len(p.steps)-1:
			return "** can only be its last step"
		case s.key == "" && !s.eachItem:
			return "one of its steps is empty"
		case s.key == "*":
			return "write [] for each item of a list, as in spec.tls[].secretName"
		}
	}
	if strings.Count(p.text, "[") != strings.Count(p.text, "]") {
		return "its brackets do not match"
	}
	return ""
}

// Follow returns the value at a path without lists, or nil. The empty path leads to the start.
func (p Path) Follow(start *value.Node) *value.Node {
	node := start
	for _, next := range p.steps {
		node = node.Get(next.key)
	}
	return node
}

// Field is Follow for a path that a row may leave out: the empty path leads nowhere.
func (p Path) Field(start *value.Node) *value.Node {
	if !p.IsSet() {
		return nil
	}
	return p.Follow(start)
}

// EnclosingItem returns the item of the path's last list through which it leads to the value, or nil.
func (p Path) EnclosingItem(start, target *value.Node) *value.Node {
	split := len(p.steps)
	for split > 0 && !p.steps[split-1].eachItem {
		split--
	}
	var enclosing *value.Node
	each(start, p.steps[:split], func(item *value.Node) {
		if split > 0 && (Path{steps: p.steps[split:]}).Follow(item) == target {
			enclosing = item
		}
	})
	return enclosing
}
