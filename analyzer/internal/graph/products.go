package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// ownObjects lists the unit's objects, those that its deployers generate, and those that controllers make from either.
func (s *Scope) ownObjects() []*object.Object {
	all := slices.Clip(s.unit.Objects)
	for _, o := range s.unit.Generated {
		generated := *o
		generated.Unit = s.unit
		generated.Role = max(o.Role, object.External)
		all = append(all, &generated)
	}
	return s.withProducts(all)
}

// withProducts returns the objects, followed by those that controllers make from them.
func (s *Scope) withProducts(objects []*object.Object) []*object.Object {
	all := slices.Clip(objects)
	for _, o := range objects {
		all = append(all, s.productsOf(o)...)
	}
	return all
}

// productsOf lists what controllers make from an object. A name with a placeholder stands for all that fit it.
func (s *Scope) productsOf(from *object.Object) []*object.Object {
	var products []*object.Object
	for _, producer := range s.settings.Rows.ProducersFrom(from.GroupKind) {
		if len(producer.WhenAny) > 0 && !producer.WhenAny.Any(from.Root) || producer.Unless.Any(from.Root) {
			continue
		}
		producer.Path.Each(from.Root, func(holder *value.Node) {
			for _, name := range productNames(producer, from, holder) {
				product := newProduct(producer, from, name)
				if readProductKind(product, producer, holder) && placeProduct(product, producer, holder) {
					products = append(products, product)
				}
			}
		})
	}
	return products
}

// MayGainKeys reports whether later releases of the controller that makes the object may give it further keys.
func (s *Scope) MayGainKeys(o *object.Object) bool {
	mayAddKeys := func(producer *registry.Producer) bool { return producer.Makes == o.GroupKind && producer.MayAddKeys }
	return o.MadeBy != nil && slices.ContainsFunc(s.settings.Rows.ProducersFrom(o.MadeBy.GroupKind), mayAddKeys)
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

func productNames(producer *registry.Producer, from *object.Object, holder *value.Node) []string {
	var names []string
	found := nameIn(producer, holder)
	for _, format := range producer.Formats {
		if found != "" || !strings.Contains(format, "{name}") {
			names = append(names, strings.ReplaceAll(withProducerName(format, from), "{name}", found))
		}
	}
	return names
}

func withProducerName(format string, from *object.Object) string {
	return strings.ReplaceAll(format, "{producer}", cmp.Or(from.Name, anyName))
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

// readProductKind gives the product the kind that its holder states, and reports whether it has one.
func readProductKind(product *object.Object, producer *registry.Producer, holder *value.Node) bool {
	if !producer.Kind.IsSet() {
		return true
	}
	product.Kind = producer.Kind.Field(holder).InClear()
	if apiVersion := producer.APIVersion.Field(holder).InClear(); apiVersion != "" {
		product.GroupKind = registry.ParseKind(apiVersion, product.Kind)
	}
	return product.Kind != ""
}

// placeProduct gives the product its namespace, and reports whether it is made there.
func placeProduct(product *object.Object, producer *registry.Producer, holder *value.Node) bool {
	from := product.MadeBy
	stated := nameOf(producer.Namespace.Field(holder))
	switch {
	case !product.Namespaced():
	case stated != "" && !producer.OwnNamespaceOnly:
		product.Namespace = stated
		product.NamespaceUnknown = value.HasPlaceholder(stated) || value.HasFillInMarker(stated)
	case producer.AnyNamespace || !from.Namespaced():
		product.NamespaceUnknown = true
	default:
		product.Namespace = from.Namespace
		product.NamespaceGuessed = from.NamespaceGuessed
		product.NamespaceUnknown = from.NamespaceUnknown
		mayBeOwn := stated == "" || value.MayBecome(stated, from.Namespace)
		return mayBeOwn || from.NamespaceGuessed || from.NamespaceUnknown
	}
	return true
}

// productKeys returns nil where the keys are unknown.
func productKeys(producer *registry.Producer, from *object.Object) []string {
	if producer.UnknownKeysIf.AnyMayHold(from.Root) {
		return nil
	}
	var keys []string
	for _, some := range producer.Keys {
		if !some.When.All(from.Root) || some.Unless.Any(from.Root) {
			continue
		}
		if some.Unknown {
			return nil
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

func field(key string, content value.Node) value.Node {
	return value.Field(key, source.Span{}, content)
}

func mapOrUnknown(fields []value.Node, at source.Span) value.Node {
	if len(fields) == 0 {
		return value.NewUnknown(at)
	}
	return value.NewMap(fields, at)
}

func productLabels(producer *registry.Producer, from *object.Object) value.Node {
	var labels []value.Node
	add := func(label value.Node) {
		labels = slices.DeleteFunc(labels, func(earlier value.Node) bool { return earlier.Key() == label.Key() })
		labels = append(labels, label)
	}
	for _, label := range producer.Labels {
		add(field(label.Key, value.NewString(withProducerName(label.Value, from), from.Span())))
	}
	for _, path := range producer.LabelsOf {
		copied := path.Field(from.Root)
		if copied.IsUnknown() {
			return *copied
		}
		for _, label := range copied.Fields() {
			add(*label)
		}
	}
	return mapOrUnknown(labels, from.Span())
}

func productSpec(producer *registry.Producer, from *object.Object, labels value.Node) value.Node {
	at := from.Span()
	spec := cmp.Or(producer.Spec, producer.SpecOf.Field(from.Root))
	switch {
	case spec != nil && !producer.UnknownSpecIf.AnyMayHold(from.Root):
		return *spec
	case producer.Makes != kinds.Pod && registry.IsWorkload(producer.Makes) && !labels.IsUnknown():
		metadata := value.NewMap([]value.Node{field("labels", labels)}, at)
		template := value.NewMap([]value.Node{field("metadata", metadata), field("spec", value.NewUnknown(at))}, at)
		return value.NewMap([]value.Node{field("template", template)}, at)
	}
	return value.NewUnknown(at)
}

// newProduct makes an object that has its producer's position. All that the registry does not tell of it is unknown.
func newProduct(producer *registry.Producer, from *object.Object, name string) *object.Object {
	at := from.Span()
	var data []value.Node
	for _, key := range productKeys(producer, from) {
		data = append(data, field(key, value.NewUnknown(at)))
	}
	labels := productLabels(producer, from)
	metadata := []value.Node{field("name", value.NewString(name, at)), field("labels", labels)}
	if annotations := producer.Annotations.Field(from.Root); annotations != nil {
		metadata = append(metadata, field("annotations", *annotations))
	}
	root := value.NewMap([]value.Node{
		field("metadata", value.NewMap(metadata, at)),
		field("data", mapOrUnknown(data, at)),
		field("spec", productSpec(producer, from, labels)),
	}, at)
	return &object.Object{
		GroupKind:   producer.Makes,
		Root:        &root,
		Role:        object.External,
		Name:        name,
		NameUnknown: value.HasPlaceholder(name) || value.HasFillInMarker(name),
		Unit:        from.Unit,
		Cluster:     from.Cluster,
		MadeBy:      from,
	}
}
