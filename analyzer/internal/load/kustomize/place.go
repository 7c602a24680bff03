package kustomize

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// edit is what one source says of a value: the resource itself, or a patch.
type edit struct {
	node *value.Node
	// pending are the steps of a JSON patch's path that still lie between the value and node.
	pending []string
	patch   bool
}

// placer walks an object of the output, and beside it all of its sources.
type placer struct {
	layers []*layer
	names  []string
}

// identityKeys name a list's item, in this order of preference. A merge patch repeats them to find the item.
var identityKeys = []string{"name", "port", "containerPort", "mountPath", "host", "path", "key", "ip", "topologyKey"}

// place takes edits with the outermost first, and the resource last.
func (p placer) place(node *value.Node, edits []edit, parent source.Span, depth int) {
	if from := p.setter(node, edits); from != nil {
		if from.IsUnknown() && from.Text() == "" && node.Len() == 0 && node.Text() == "" {
			// Kustomize was given empty text for a value that a chart leaves open.
			node.Replace(*from)
		}
		node.MoveTo(from)
	} else {
		node.Move(source.Span{}, parent)
	}
	at := node.KeySpan()
	// The sources of one field are dropped before those of the next are sought, so they share their memory.
	var below []edit
	large := indexLarge(edits)
	for key, child := range node.Fields() {
		below = below[:0]
		for i, e := range edits {
			switch {
			case len(e.pending) > 0:
				if e.pending[0] == key {
					below = append(below, edit{e.node, e.pending[1:], true})
				}
			case e.patch && !e.node.IsUnknown() && namesTarget(node, key, depth) &&
				i < len(edits)-1 && edits[len(edits)-1].node.Get(key).Equal(e.node.Get(key)):
			case large[e.node] != nil:
				below = appendEdit(below, large[e.node][key], e.patch)
			default:
				below = appendEdit(below, e.node.Get(key), e.patch)
			}
		}
		p.place(child, below, at, depth+1)
	}
	for i := range node.Len() {
		if item := node.Index(i); item != nil {
			p.place(item, itemEdits(item, i, edits), at, depth+1)
		}
	}
}

func appendEdit(edits []edit, node *value.Node, patch bool) []edit {
	if node == nil {
		return edits
	}
	return append(edits, edit{node: node, patch: patch})
}

// indexLarge keeps the search for fields from being quadratic in a ConfigMap of many keys.
func indexLarge(edits []edit) (large map[*value.Node]map[string]*value.Node) {
	const small = 32
	for _, e := range edits {
		if e.node.Kind() == value.Map && e.node.Len() > small {
			if large == nil {
				large = map[*value.Node]map[string]*value.Node{}
			}
			large[e.node] = maps.Collect(e.node.Fields())
		}
	}
	return large
}

// namesTarget reports whether a merge patch has the field only to say what it patches.
func namesTarget(parent *value.Node, key string, depth int) bool {
	switch {
	case depth == 0:
		return key == "apiVersion" || key == "kind"
	case depth == 1 && parent.Key() == "metadata":
		return key == "name" || key == "namespace"
	}
	return parent.Key() == "" && key == "name"
}

func itemEdits(item *value.Node, index int, edits []edit) (below []edit) {
	for _, e := range edits {
		switch {
		case len(e.pending) == 0:
			below = appendEdit(below, counterpart(item, index, e), e.patch)
		case len(e.pending) == 1 && sameItem(item, e.node), e.pending[0] == strconv.Itoa(index):
			below = append(below, edit{e.node, e.pending[1:], true})
		}
	}
	return below
}

// counterpart finds an item in a source's list. A merge patch puts new items first, so the index is the last resort.
func counterpart(item *value.Node, index int, e edit) *value.Node {
	atIndex := e.node.Index(index)
	if atIndex != nil && item.Equal(atIndex) {
		return atIndex
	}
	const longestSearched = 1000
	if e.node.Len() <= longestSearched {
		var named *value.Node
		for candidate := range e.node.Items() {
			if item.Equal(candidate) {
				return candidate
			}
			if sameItem(item, candidate) && (named == nil || candidate == atIndex) {
				named = candidate
			}
		}
		if named != nil {
			return named
		}
	}
	// Kustomize may have rewritten the name by which the item is known.
	if e.patch && identity(item) != "" && identity(atIndex) != "" && !renamed(item, atIndex) {
		return nil
	}
	return atIndex
}

func identity(item *value.Node) string {
	for _, key := range identityKeys {
		if item.Get(key).Text() != "" {
			return key
		}
	}
	return ""
}

func sameItem(item, other *value.Node) bool {
	if key := identity(other); key != "" && other.Kind() == value.Map {
		return item.Get(key).Equal(other.Get(key))
	}
	return item.Equal(other)
}

func renamed(item, other *value.Node) bool {
	former := other.Get("name").Text()
	return former != "" && other.Len() == item.Len() && strings.Contains(item.Get("name").Text(), former)
}

// setter picks the source of a value, or nil if none has it.
func (p placer) setter(node *value.Node, edits []edit) *value.Node {
	var first, innermost *value.Node
	for _, e := range edits {
		if len(e.pending) == 0 {
			first, innermost = cmp.Or(first, e.node), e.node
		}
	}
	if node.Kind() == value.Map || node.Kind() == value.List {
		return containerSetter(node, edits, innermost)
	}
	for _, e := range edits {
		if len(e.pending) == 0 && (node.Equal(e.node) || node.Text() == e.node.Text()) {
			return e.node
		}
	}
	for _, l := range slices.Backward(p.layers) {
		if from := l.setter(node, p.names); from != nil {
			return from
		}
	}
	return first
}

// containerSetter leaves a map or list with the base, whose faults are then reported once, unless
// a patch gives all of it, or changes a map of labels.
func containerSetter(node *value.Node, edits []edit, innermost *value.Node) *value.Node {
	if len(edits) < 2 || node.Equal(innermost) {
		return innermost
	}
	flat := node.Kind() == value.Map && node.Key() != "" && node.Key() != "metadata"
	for _, content := range node.Fields() {
		flat = flat && content.Len() == 0
	}
	for _, e := range edits {
		switch {
		case !e.patch:
		case len(e.pending) == 0 && (node.Equal(e.node) || flat && changes(e.node, node, innermost)):
			return e.node
		case len(e.pending) == 1 && flat && node.Get(e.pending[0]).Equal(e.node) && !innermost.Get(e.pending[0]).Equal(e.node):
			return e.node
		}
	}
	return innermost
}

// changes reports whether a patch sets a field of the built map that the base has otherwise.
func changes(patch, built, base *value.Node) bool {
	for key, content := range patch.Fields() {
		if !content.Equal(base.Get(key)) && (content.Equal(built.Get(key)) || !content.IsSet()) {
			return true
		}
	}
	return false
}

// setter finds the field of a kustomization that gave a scalar which no source has.
func (l *layer) setter(node *value.Node, names []string) *value.Node {
	candidates := []*value.Node{field(l.root, "commonLabels").Get(node.Key()), field(l.root, "commonAnnotations").Get(node.Key())}
	for entry := range field(l.root, "labels").Items() {
		candidates = append(candidates, entry.Get("pairs", node.Key()))
	}
	switch node.Key() {
	case "namespace":
		candidates = append(candidates, field(l.root, "namespace"))
	case "replicas":
		for entry := range field(l.root, "replicas").Items() {
			if slices.Contains(names, entry.Get("name").Text()) {
				candidates = append(candidates, entry.Get("count"))
			}
		}
	case "image":
		for entry := range field(l.root, "images").Items() {
			if name := cmp.Or(entry.Get("newName"), entry.Get("name")); name.Text() != "" && strings.HasPrefix(node.Text(), name.Text()) {
				return cmp.Or(entry.Get("newTag"), entry.Get("digest"), name)
			}
		}
	}
	for _, candidate := range candidates {
		if candidate.IsSet() && candidate.Text() == node.Text() {
			return candidate
		}
	}
	return nil
}
