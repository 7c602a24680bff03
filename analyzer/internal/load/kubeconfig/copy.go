package kubeconfig

import (
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var (
	// blank is wider than a manifest's placeholders, since a kubeconfig has no free text.
	blank = lazy.Regexp(`\$[A-Za-z_(]|__\w+__|^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$|\{[\w.]*\}|<[^<>:]+(:[^<>/][^<>]*)?>`)
)

// copyOf copies a tree, which may be shared by aliases, or wholly secret because its carrier is. In the
// copy only what may be a credential is secret, and blanks are unknown.
func copyOf(node *value.Node, expected *shape) value.Node {
	var copied value.Node
	switch at := node.ValueSpan(); {
	case expected != nil && expected.kind == value.String && isBracedBlank(node):
		copied = value.NewUnknown(at)
	case node.Kind() == value.Map:
		fields := make([]value.Node, 0, node.Len())
		for name, field := range node.Fields() {
			if expected == variable && name == "name" && field.Kind() == value.String {
				// The name of a variable is in capitals by custom, and no blank.
				fields = append(fields, value.Field(name, field.KeySpan(), value.NewScalar(value.String, field.Text(), field.ValueSpan())))
				continue
			}
			fields = append(fields, value.Field(name, field.KeySpan(), copyOf(field, expected.field(name))))
		}
		copied = value.NewMap(fields, at)
	case node.Kind() == value.List:
		copied = value.NewList(copyItems(node, expected), at)
	default:
		copied = copyScalar(node, expected)
	}
	copied.MoveTo(node)
	return copied
}

func copyItems(list *value.Node, expected *shape) []value.Node {
	var each *shape
	if expected != nil {
		each = expected.each
	}
	items := make([]value.Node, list.Len())
	for i := range items {
		items[i] = copyOf(list.Index(i), each)
		if each == plain && secret.FollowsFlag(list.Index(i-1).Text()) {
			items[i].MarkSecret()
		}
	}
	return items
}

func copyScalar(node *value.Node, expected *shape) value.Node {
	kind, text := node.Kind(), node.Text()
	if kind == value.String && (value.HasFillInMarker(text) || blank().MatchString(text)) {
		kind = value.Unknown
	}
	copied := value.NewScalar(kind, text, node.ValueSpan())
	if text != "" && kind != value.Null && (expected == nil || !expected.public || secret.MayBeIn(text)) {
		copied.MarkSecret()
	}
	return copied
}

// isBracedBlank recognises an unquoted {name}, which YAML reads as a map.
func isBracedBlank(node *value.Node) bool {
	for name, field := range node.Fields() {
		return node.Len() == 1 && !field.IsSet() && !strings.Contains(name, " ") && field.KeySpan().Line == node.KeySpan().Line
	}
	return false
}
