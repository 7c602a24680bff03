package backends

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// inOwnNamespace says whether two objects share a namespace. It is Maybe where only one of them states its own.
func inOwnNamespace(a, b *object.Object) graph.Match {
	switch {
	case a.Namespace == b.Namespace:
		return graph.Yes
	case a.NamespaceGuessed || b.NamespaceGuessed || a.NamespaceUnknown || b.NamespaceUnknown:
		return graph.Maybe
	}
	return graph.No
}

// selectsNamespace judges the namespace that an object is in. Every namespace is labelled with its
// name; other labels are unknown unless the Namespace is in the input.
func selectsNamespace(scope *graph.Scope, selector *graph.Selector, member *object.Object) graph.Match {
	const nameLabel = "kubernetes.io/metadata.name"
	if selector.SelectsAll() {
		return graph.Yes
	}
	if member.NamespaceGuessed || member.NamespaceUnknown {
		return graph.Maybe
	}
	labels := []value.Node{value.Field(nameLabel, source.Span{}, value.NewString(member.Namespace, source.Span{}))}
	namespace := scope.Find(member, object.Key{GroupKind: kinds.Namespace, Name: member.Namespace})
	known := namespace != nil && namespace.Role == object.Whole && !namespace.Labels().IsUnknown()
	for _, key := range selector.Keys() {
		switch label := namespace.Get("metadata", "labels", key); {
		case key == nameLabel:
		case !known:
			labels = append(labels, value.Field(key, source.Span{}, value.NewUnknown(source.Span{})))
		case label != nil:
			labels = append(labels, *label)
		}
	}
	match := selector.Matches(new(value.NewMap(labels, source.Span{})))
	if !known && slices.ContainsFunc(selector.Keys(), func(key string) bool { return key != nameLabel }) {
		return min(match, graph.Maybe)
	}
	return match
}
