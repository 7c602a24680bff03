package validate

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// edit is one difference between two manifests. A side is nil where it lacks the field.
type edit struct {
	at            path
	before, after *value.Node
}

// editsOf lists what an update surely changes. An unknown value equals anything, so it is no edit.
func editsOf(update Update) []edit {
	const usualDepth = 12
	var edits []edit
	collectEdits(&edits, make(path, 0, usualDepth), update.Before.Root, update.After.Root)
	return slices.DeleteFunc(edits, func(e edit) bool {
		return slices.ContainsFunc(update.Ignored, e.isUnder)
	})
}

func collectEdits(edits *[]edit, at path, before, after *value.Node) {
	isMap := before.Kind() == value.Map && after.Kind() == value.Map
	isList := before.Kind() == value.List && after.Kind() == value.List
	switch {
	case isMap:
		collectFieldEdits(edits, at, before, after)
	case isList && before.Len() == after.Len():
		for i := range after.Len() {
			collectEdits(edits, append(at, step{index: i, item: true}), before.Index(i), after.Index(i))
		}
	case before.Equal(after), isOpen(before), isOpen(after):
	case isList && (hasOpenItem(before) || hasOpenItem(after)):
	default:
		*edits = append(*edits, edit{slices.Clone(at), before, after})
	}
}

func collectFieldEdits(edits *[]edit, at path, before, after *value.Node) {
	// A search for each key would be quadratic in a large ConfigMap.
	const small = 32
	earlier := func(key string) *value.Node { return before.Get(key) }
	later := func(key string) *value.Node { return after.Get(key) }
	if before.Len() > small {
		earlier = indexFields(before)
		later = indexFields(after)
	}
	var added, removed []*value.Node
	for key, field := range after.Fields() {
		if was := earlier(key); was != nil {
			collectEdits(edits, append(at, step{key: key}), was, field)
		} else {
			added = append(added, field)
		}
	}
	for key, field := range before.Fields() {
		if later(key) == nil {
			removed = append(removed, field)
		}
	}
	// A key that is filled in later may become any that only the other side has.
	if slices.ContainsFunc(added, hasOpenKey) || slices.ContainsFunc(removed, hasOpenKey) {
		return
	}
	for _, field := range added {
		collectEdits(edits, append(at, step{key: field.Key()}), nil, field)
	}
	for _, field := range removed {
		collectEdits(edits, append(at, step{key: field.Key()}), field, nil)
	}
}

func indexFields(mapping *value.Node) func(key string) *value.Node {
	fields := maps.Collect(mapping.Fields())
	return func(key string) *value.Node { return fields[key] }
}

func hasOpenKey(field *value.Node) bool { return isOpenKey(field.Key()) }

func hasOpenItem(list *value.Node) bool {
	for item := range list.Items() {
		if isOpen(item) {
			return true
		}
	}
	return false
}

// isUnder reports whether an edit lies at or below a JSON pointer, in which * stands for any step.
// So does one that adds or removes a map with nothing else in it.
func (e edit) isUnder(pointer string) bool {
	unescape := strings.NewReplacer("~1", "/", "~0", "~")
	words := strings.Split(strings.TrimPrefix(pointer, "/"), "/")
	for i, word := range words[:min(len(words), len(e.at))] {
		own := e.at[i].key
		if e.at[i].item {
			own = strconv.Itoa(e.at[i].index)
		}
		if word != "*" && unescape.Replace(word) != own {
			return false
		}
	}
	before, after := e.before, e.after
	for _, word := range words[min(len(words), len(e.at)):] {
		key := unescape.Replace(word)
		holdsMore := func(side *value.Node) bool { return side.IsSet() && (side.Len() != 1 || side.Get(key) == nil) }
		if holdsMore(before) || holdsMore(after) {
			return false
		}
		before, after = before.Get(key), after.Get(key)
	}
	return true
}

// withEdits returns a copy of a manifest that has the edits, which are in the order of editsOf.
func withEdits(manifest *value.Node, edits ...edit) *value.Node {
	return applyEdits(manifest, edits, 0)
}

// applyEdits takes the edits that lie at or below a node, whose path has the given length.
func applyEdits(node *value.Node, edits []edit, depth int) *value.Node {
	if len(edits) == 0 {
		return node
	}
	if len(edits[0].at) == depth {
		return edits[0].after
	}
	byStep := map[step][]edit{}
	for _, e := range edits {
		byStep[e.at[depth]] = append(byStep[e.at[depth]], e)
	}
	children := make([]value.Node, 0, node.Len()+1)
	if node.Kind() == value.List {
		for i := range node.Len() {
			children = append(children, *applyEdits(node.Index(i), byStep[step{index: i, item: true}], depth+1))
		}
		return node.WithChildren(children)
	}
	for key, field := range node.Fields() {
		if edited := applyEdits(field, byStep[step{key: key}], depth+1); edited != nil {
			children = append(children, value.Field(key, source.Span{}, *edited))
		}
	}
	for _, e := range edits {
		if len(e.at) == depth+1 && e.before == nil {
			children = append(children, value.Field(e.at[depth].key, source.Span{}, *e.after))
		}
	}
	return node.WithChildren(children)
}
