package gotemplate

import (
	"reflect"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const unknownMark = "${unknown"

// Unknown is the text of a value that klint cannot know. It has the shape of a placeholder, so it stays unknown
// on its way through a chart or a kustomization. As the key of a map, it means that the map may have any other key.
const Unknown = unknownMark + "}"

// TextOf is the text of a setting. A null is empty however it is spelt, and an unknown value never is.
func TextOf(setting *value.Node) string {
	switch {
	case setting.IsUnknown() && setting.Text() == "":
		return Unknown
	case !setting.IsSet():
		return ""
	}
	return setting.Text()
}

// HasUnknown reports whether a part of the text is unknown. Other placeholders are plain text to a template.
func HasUnknown(text string) bool { return strings.Contains(text, unknownMark) }

func isUnknown(data any) bool {
	text, isText := data.(string)
	return isText && HasUnknown(text)
}

// Text makes a field whose text is in no file.
func Text(key, text string) value.Node {
	return value.Field(key, source.Span{}, value.NewString(text, source.Span{}))
}

// Field gives a value another key. An absent value becomes an empty map.
func Field(key string, content *value.Node) value.Node {
	if content == nil {
		content = Map()
	}
	field := *content
	field.Rename(key)
	return field
}

// Map makes a map that is in no file.
func Map(fields ...value.Node) *value.Node { return new(value.NewMap(fields, source.Span{})) }

// Open returns a copy of a map that may have any other key too.
func Open(table *value.Node) *value.Node { return Merge(table, Map(Text(Unknown, Unknown))) }

// IsOpen reports whether a map may have keys that it does not show.
func IsOpen(table *value.Node) bool { return table.Get(Unknown) != nil }

// Merge lays one value over another. Maps merge key by key, and anything else is replaced.
func Merge(base, over *value.Node) *value.Node {
	if over == nil {
		return base
	}
	if base.Kind() != value.Map || over.Kind() != value.Map {
		return over
	}
	fields := make([]value.Node, 0, base.Len()+over.Len())
	position := make(map[string]int, base.Len())
	for key, field := range base.Fields() {
		position[key] = len(fields)
		fields = append(fields, *field)
	}
	for key, field := range over.Fields() {
		if i, has := position[key]; has {
			fields[i] = *Merge(&fields[i], field)
		} else {
			fields = append(fields, *field)
		}
	}
	return base.WithChildren(fields)
}

// MapScalars returns a copy of a tree in which each scalar has been replaced.
func MapScalars(node *value.Node, replace func(*value.Node) value.Node) *value.Node {
	if node == nil {
		return nil
	}
	if node.Kind() != value.Map && node.Kind() != value.List {
		return new(replace(node))
	}
	children := make([]value.Node, 0, node.Len())
	for _, field := range node.Fields() {
		children = append(children, *MapScalars(field, replace))
	}
	for item := range node.Items() {
		children = append(children, *MapScalars(item, replace))
	}
	return node.WithChildren(children)
}

// Blur returns a copy of a tree that has the same keys, and whose values are all unknown.
func Blur(node *value.Node) *value.Node {
	return MapScalars(node, func(scalar *value.Node) value.Node { return WithText(scalar, Unknown, nil) })
}

// toData makes the data of one run, which a template is free to change.
func (r *run) toData(node *value.Node) any {
	if r.Budget.spend(stepCost/4) != nil {
		return nil
	}
	switch node.Kind() {
	case value.Absent, value.Null:
		return nil
	case value.Bool:
		return node.IsTrue()
	case value.Int:
		number, _ := node.Int()
		return int(number)
	case value.Float:
		number, _ := node.Float()
		return number
	case value.List:
		items := make([]any, 0, node.Len())
		for item := range node.Items() {
			items = append(items, r.toData(item))
		}
		return items
	case value.Map:
		table := make(map[string]any, node.Len())
		for key, field := range node.Fields() {
			table[key] = r.toData(field)
		}
		r.maps[reflect.ValueOf(table).Pointer()] = node
		return table
	}
	if node.IsUnknown() && (node.Text() == "" || strings.HasPrefix(node.Text(), "ENC[")) {
		return Unknown
	}
	return node.Text()
}

// agree joins the outputs of two guesses. What they differ in is unknown. What only one of them has
// is passed through oneSided.
func agree(a, b *value.Node, oneSided func(*value.Node) *value.Node) *value.Node {
	switch {
	case a.Equal(b):
		return a
	case !b.IsSet() && a != nil:
		return oneSided(a)
	case !a.IsSet() && b != nil:
		return oneSided(b)
	case a.Kind() == value.Map && b.Kind() == value.Map:
		var fields []value.Node
		for key := range Merge(a, b).Fields() {
			fields = append(fields, *agree(a.Get(key), b.Get(key), oneSided))
		}
		return a.WithChildren(fields)
	case a.Kind() == value.List && b.Kind() == value.List:
		return a.WithChildren(agreeItems(a, b, oneSided))
	}
	return new(WithText(a, Unknown, nil))
}

// agreeItems pairs the items of two lists by their name, or else by their place if the lists are equally long.
func agreeItems(a, b *value.Node, oneSided func(*value.Node) *value.Node) (items []value.Node) {
	others := slices.Collect(b.Items())
	for item := range a.Items() {
		name := item.Get("name").Str()
		twin := slices.IndexFunc(others, func(other *value.Node) bool {
			return other.Get("name").Str() == name && (name != "" || a.Len() == b.Len() || item.Equal(other))
		})
		if twin < 0 {
			items = append(items, *oneSided(item))
			continue
		}
		items = append(items, *agree(item, others[twin], oneSided))
		others = slices.Delete(others, twin, twin+1)
	}
	for _, other := range others {
		items = append(items, *oneSided(other))
	}
	return items
}
