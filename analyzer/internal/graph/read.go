package graph

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// referencesIn reads the references of an object, by the registry's rows. They are not resolved yet.
func (s *Scope) referencesIn(o *object.Object) []*Reference {
	// What a deployer applies of a fragment is applied as it is written.
	isAppliedPart := o.Role == object.Fragment && !o.IsPatch && o.Unit.Standing.Level == object.Deployed
	if o.Role != object.Whole && !isAppliedPart {
		return nil
	}
	var references []*Reference
	follow := func(start *value.Node, edges []*registry.Edge) {
		for _, edge := range edges {
			edge.Path.Each(start, func(holder *value.Node) {
				switch ref := s.read(edge, o, holder); {
				case ref == nil, ref.namesAction(), isReplaced(ref, start):
				case edge.Form == registry.TraefikForm:
					references = append(references, s.splitTraefikList(ref)...)
				default:
					references = append(references, ref)
				}
			})
		}
	}
	follow(o.Root, s.settings.Rows.EdgesFrom(o.GroupKind))
	if spec := o.PodTemplate().Get("spec"); spec.Kind() == value.Map {
		follow(spec, s.settings.Rows.EdgesFrom(registry.PodSpec))
	}
	if o.GroupKind == kinds.Ingress {
		references = append(references, s.actionReferences(o)...)
	}
	return references
}

// read returns nil if the holder has no such reference, or a malformed one, which validation reports.
func (s *Scope) read(edge *registry.Edge, from *object.Object, holder *value.Node) *Reference {
	name := edge.Name.Field(holder)
	hasName := name.Str() != "" || name.IsUnknown()
	if holder.IsUnknown() || edge.Name.IsSet() && !hasName || !edge.When.All(holder) || edge.Unless.Any(holder) {
		return nil
	}
	if slices.Contains(edge.Except, holder.Key()) {
		return nil
	}
	ref := newReference(edge, from)
	ref.Holder = holder
	ref.Port = readPort(edge.Port, from, holder)
	ref.Optional = holder.Get("optional").IsTrue() || holder.Get("optional").IsUnknown()
	if hasName {
		ref.At = name
		ref.name = name.Text()
	} else if !ref.readSelector() {
		return nil
	}
	if !ref.readKind() || !ref.readNamespace() || !ref.readNamespaceSelector() || !ref.readSlashForm() {
		return nil
	}
	if !s.readHost(ref) || s.isListed(ref) {
		return nil
	}
	s.complete(ref)
	return ref
}

// newReference starts a reference to the row's kind in the referrer's own namespace.
func newReference(edge *registry.Edge, from *object.Object) *Reference {
	return &Reference{
		Edge:             edge,
		From:             from,
		GroupKind:        edge.To,
		Namespace:        from.Namespace,
		namespaceGuessed: from.NamespaceGuessed,
		namespaceUnknown: from.NamespaceUnknown,
	}
}

// complete fills in what follows from a reference's final kind and name.
func (s *Scope) complete(ref *Reference) {
	if !s.isNamespaced(ref.GroupKind) {
		ref.setNamespace("", false)
	} else if ref.Namespace == "" && ref.Selector == nil && !ref.anywhere {
		// The server refuses a cluster-wide referrer that leaves the namespace out.
		ref.namespaceUnknown = true
	}
	ref.Name = ref.name
	if ref.At.IsSecret() && ref.Selector == nil {
		ref.Name = source.Mask
	}
}

// isNamespaced goes by the objects of a custom kind, if the input has any, since a CRD may have set their scope.
func (s *Scope) isNamespaced(kind kinds.GroupKind) bool {
	if kind.BuiltIn() {
		return registry.Namespaced(kind)
	}
	objects := s.OfKind(kind)
	if len(objects) == 0 && !registry.KnowsScope(kind) {
		objects = s.others.ofKind(kind)
	}
	if len(objects) > 0 {
		return objects[0].Namespaced()
	}
	return registry.Namespaced(kind)
}

func (r *Reference) setNamespace(namespace string, unknown bool) {
	r.Namespace = namespace
	r.namespaceGuessed = false
	r.namespaceUnknown = unknown
	r.anywhere = false
}

// Each of the methods that follow reads one part of a reference, and returns false if the field is no reference.

func (r *Reference) readSelector() bool {
	r.At = r.Edge.Selector.Field(r.Holder)
	r.Selector = ParseSelector(r.At, r.Edge.PlainSelector)
	return r.Selector != nil && (!r.Edge.IgnoreEmpty || !r.Selector.SelectsAll())
}

func (r *Reference) readKind() bool {
	if stated := r.Edge.Kind.Field(r.Holder); stated.IsSet() {
		r.Kind = stated.Str()
	}
	if r.Edge.APIVersion.IsSet() {
		return r.readAPIVersion()
	}
	if r.Edge.Group.IsSet() {
		group := r.Edge.Group.Field(r.Holder)
		r.GroupKind = registry.ParseKind(strings.TrimPrefix(group.Str()+"/v1", "core"), r.Kind)
		return r.Kind != "" && !group.IsUnknown()
	}
	for _, other := range r.Edge.OrTo {
		if other.Kind == r.Kind {
			r.GroupKind = other
			return true
		}
	}
	return r.GroupKind == r.Edge.To
}

// readAPIVersion is as lenient as the autoscalers are that have such references.
func (r *Reference) readAPIVersion() bool {
	// They look the kind up through discovery, which also knows it in lower case.
	family := registry.Family(r.Edge.To)
	for _, kind := range family {
		if r.Kind == strings.ToLower(kind.Kind) {
			r.Kind = kind.Kind
		}
	}
	apiVersion := r.Edge.APIVersion.Field(r.Holder)
	if apiVersion.Str() != "" {
		r.GroupKind = registry.ParseKind(apiVersion.Str(), r.Kind)
	}
	// People leave the version out, or give the autoscaler's own. The kind still says what they mean.
	if r.BuiltIn() {
		for _, workload := range registry.Workloads() {
			if workload.Kind == r.Kind && (workload.BuiltIn() || slices.Contains(family, workload)) {
				r.GroupKind = workload
				break
			}
		}
	}
	return r.Kind != "" && !apiVersion.IsUnknown()
}

func (r *Reference) readNamespace() bool {
	if r.Edge.AnyNamespace {
		r.setNamespace("", false)
		r.anywhere = true
	}
	switch namespace := r.Edge.Namespace.Field(r.Holder); {
	case namespace.Str() == "" && !namespace.IsUnknown():
		return !namespace.IsSet() || namespace.Kind() == value.String
	case namespace.IsSecret():
		r.setNamespace("", true)
	default:
		r.setNamespace(namespace.Text(), !IsKnown(namespace))
	}
	return true
}

func (r *Reference) readNamespaceSelector() bool {
	choice := r.Edge.NamespaceSelector.Field(r.Holder)
	names := choice.Get("matchNames")
	switch {
	case choice.Get("any").IsTrue():
		r.Selector.namespaces = []string{anyNamespace}
		r.setNamespace("", false)
	case choice.Get("any").IsUnknown() || names.IsUnknown():
		r.Selector.namespaces = []string{anyNamespace}
		r.setNamespace("", true)
	case names.Kind() == value.List && names.Len() > 0:
		r.setNamespace(names.Index(0).Text(), false)
		for name := range names.Items() {
			if name.IsSecret() {
				return false
			}
			r.namespaceUnknown = r.namespaceUnknown || !IsKnown(name)
			r.Selector.namespaces = append(r.Selector.namespaces, name.Text())
		}
	case names.IsSet() && names.Kind() != value.List, choice.IsSet() && choice.Kind() != value.Map:
		return false
	}
	return true
}

// isListed reports whether another object gives the name a meaning, so that it needs no target.
func (s *Scope) isListed(ref *Reference) bool {
	listing := ref.Edge.UnlessListed
	if listing == nil {
		return false
	}
	lists := s.own().lists
	if listing.InAnyUnit {
		lists = s.others.lists
	}
	return lists(listing, ref.At.Text()) || ref.Edge.Host && lists(listing, FullHost(ref.name, ref.Namespace))
}

// isReplaced reports whether the referrer has something that takes the place of the list item with the reference.
func isReplaced(ref *Reference, start *value.Node) bool {
	if !ref.Edge.ReplacedBy.IsSet() {
		return false
	}
	replaced := false
	ref.Edge.ReplacedBy.Each(ref.From.Root, func(name *value.Node) {
		item := ref.Edge.Path.EnclosingItem(start, ref.Holder)
		replaced = replaced || item.Get("name").Str() == name.Str()
	})
	return replaced
}

func readPort(port *registry.Port, from *object.Object, holder *value.Node) Port {
	if port == nil {
		return Port{}
	}
	if port.In.IsSet() {
		holder = port.In.Follow(from.Root)
	}
	number, name := port.Number.Field(holder), port.Name.Field(holder)
	if whole, ok := number.Int(); ok && whole > 0 {
		return Port{Number: whole, At: number}
	}
	if name.Str() != "" && IsKnown(name) {
		return Port{Name: name.Str(), At: name}
	}
	if port.Default != 0 && !number.IsSet() {
		return Port{Number: port.Default, At: holder, Implied: true}
	}
	return Port{}
}

// IsKnown is false for a value that a tool or a person fills in later.
func IsKnown(node *value.Node) bool { return !node.IsUnknown() && !value.HasFillInMarker(node.Str()) }
