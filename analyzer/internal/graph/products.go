package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// withProducts returns the objects, followed by those that controllers make from them.
func withProducts(objects []*object.Object) []*object.Object {
	all := slices.Clip(objects)
	for _, o := range objects {
		for _, producer := range registry.ProducersFrom(o.GroupKind) {
			for _, name := range productNames(producer, o) {
				all = append(all, newProduct(producer, o, name))
			}
		}
	}
	return all
}

// anyName stands for a name of which nothing is known.
const anyName = "${NAME}"

// nameOf takes a secret name as unknown, since names are printed.
func nameOf(node *value.Node) string {
	switch {
	case !node.IsSet():
		return ""
	case node.IsSecret() || node.IsUnknown() && node.Text() == "":
		return anyName
	}
	return node.Text()
}

// productNames lists what a producer makes. A name with a placeholder stands for all that fit it.
func productNames(producer *registry.Producer, from *object.Object) []string {
	if len(producer.WhenAny) > 0 && !producer.WhenAny.Any(from.Root) {
		return nil
	}
	var names []string
	producer.Path.Each(from.Root, func(holder *value.Node) {
		namespace := cmp.Or(producer.Namespace.Field(holder).Str(), from.Namespace)
		if namespace != from.Namespace && !from.NamespaceGuessed && !from.NamespaceUnknown {
			return
		}
		found := nameIn(producer, holder)
		for _, format := range producer.Formats {
			if found == "" && strings.Contains(format, "{name}") {
				continue
			}
			name := strings.ReplaceAll(format, "{producer}", cmp.Or(from.Name, anyName))
			names = append(names, strings.ReplaceAll(name, "{name}", found))
		}
	})
	return names
}

func nameIn(producer *registry.Producer, holder *value.Node) string {
	for _, path := range producer.Name {
		node := path.Follow(holder)
		if name := nameOf(node); name != "" && (!producer.NeedsKnownName || node.Text() != "") {
			return name
		}
	}
	return ""
}

// productKeys returns nil where the keys are unknown.
func productKeys(producer *registry.Producer, from *object.Object) []string {
	if producer.UnknownKeysIf.AnyMayHold(from.Root) {
		return nil
	}
	var keys []string
	for _, some := range producer.Keys {
		if !some.When.All(from.Root) {
			continue
		}
		keys = append(keys, some.Names...)
		// The empty path leads to the root, which is a map and so gives no name.
		some.At.Each(from.Root, func(node *value.Node) {
			if key := nameOf(node); key != "" {
				keys = append(keys, key)
			}
		})
		copied := some.Of.Field(from.Root)
		if copied.IsUnknown() {
			return nil
		}
		for key := range copied.Fields() {
			keys = append(keys, key)
		}
	}
	return keys
}

// newProduct makes an object that has its producer's position. All that the registry does not tell of it is unknown.
func newProduct(producer *registry.Producer, from *object.Object, name string) *object.Object {
	at := from.Span()
	field := func(key string, content value.Node) value.Node { return value.Field(key, source.Span{}, content) }
	mapOrUnknown := func(fields []value.Node) value.Node {
		if len(fields) == 0 {
			return value.NewUnknown(at)
		}
		return value.NewMap(fields, at)
	}
	var labels, data []value.Node
	for _, label := range producer.Labels {
		labels = append(labels, field(label.Key, value.NewString(label.Value, at)))
	}
	for _, key := range productKeys(producer, from) {
		data = append(data, field(key, value.NewUnknown(at)))
	}
	metadata := []value.Node{field("name", value.NewString(name, at)), field("labels", mapOrUnknown(labels))}
	if annotations := producer.Annotations.Field(from.Root); annotations != nil {
		metadata = append(metadata, field("annotations", *annotations))
	}
	root := value.NewMap([]value.Node{
		field("metadata", value.NewMap(metadata, at)),
		field("data", mapOrUnknown(data)),
		field("spec", value.NewUnknown(at)),
	}, at)
	return &object.Object{
		GroupKind:        producer.Makes,
		Root:             &root,
		Role:             object.External,
		Name:             name,
		NameUnknown:      value.HasPlaceholder(name) || value.HasFillInMarker(name),
		Namespace:        from.Namespace,
		NamespaceGuessed: from.NamespaceGuessed,
		NamespaceUnknown: from.NamespaceUnknown,
		Unit:             from.Unit,
		Cluster:          from.Cluster,
		MadeBy:           from,
	}
}
