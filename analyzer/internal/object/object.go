// Package object is the one model that every input becomes: objects, in units.
package object

import (
	"cmp"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Role says how much of an object the input shows, and whether it is the user's to fix.
type Role uint8

const (
	// Whole objects are checked, and are targets.
	Whole Role = iota
	// Fragment is a patch of an object made elsewhere. It proves that the object exists and may add
	// keys or labels to it. It is no duplicate, and need not have required fields.
	Fragment
	// External objects are only read, as by a data source: targets that are never checked themselves.
	External
	// Opaque objects are known to exist, and nothing else is known of them.
	Opaque
)

// Object is one Kubernetes object, whichever input it came from.
type Object struct {
	kinds.GroupKind
	Root *value.Node
	Role Role
	// IsPatch marks a fragment that a build merges into an object which klint does not have. The build may rename it and its targets.
	IsPatch bool
	// scope is set where a CRD corrects the registry.
	scope scope

	// Name is empty for an object that has only generateName. If NameUnknown, it is what is known of
	// the name: text with placeholders, or nothing.
	Name        string
	NameUnknown bool
	// FormerNames are what the author calls the object, where a tool then gave it another name:
	// the name before a Kustomize prefix or hash, or the logical name of an auto-named resource.
	FormerNames []string

	// Namespace is the effective one, and empty for a kind that has none.
	Namespace        string
	NamespaceUnknown bool
	// NamespaceGuessed means that nothing stated it, so `kubectl apply -n` may choose another.
	NamespaceGuessed bool

	Unit *Unit
	// Resource is the entry of a stack, state or plan that holds the object; nil for a manifest.
	Resource *Resource
	// Cluster is where the object goes; nil in a unit that has only one.
	Cluster *Cluster
	// MadeBy is the object from which a controller makes this one, which is then in no file.
	MadeBy *Object

	// offered is kept for a custom kind without a namespace, in case its CRD gives it one after all.
	offered *offer
}

// Key identifies an object within one cluster.
type Key struct {
	kinds.GroupKind
	Namespace, Name string
}

// String is the form that reports use: Kind/namespace/name, or Kind/name.
func (k Key) String() string {
	if k.Namespace == "" {
		return k.Kind + "/" + k.Name
	}
	return k.Kind + "/" + k.Namespace + "/" + k.Name
}

// New reads an object's identity from its tree, and marks a Secret's values. Where the tree names no
// namespace, SetNamespace supplies one.
func New(root *value.Node) *Object {
	apiVersion, kind := FieldOrTypo(root, "apiVersion"), FieldOrTypo(root, "kind")
	o := &Object{Root: root, GroupKind: registry.ParseKind(apiVersion.Text(), kind.Text())}
	o.Name, o.NameUnknown = identity(root.Get("metadata", "name"))
	if o.Namespaced() {
		o.Namespace, o.NamespaceUnknown = identity(root.Get("metadata", "namespace"))
	}
	markSecrets(o)
	return o
}

// identity takes a secret name as unknown, since names are printed.
func identity(name *value.Node) (text string, unknown bool) {
	if name.IsSecret() {
		return "", true
	}
	if !name.IsSet() {
		return "", false
	}
	return name.Text(), name.IsUnknown() || value.HasFillInMarker(name.Text())
}

// SetNamespace gives a namespace to a namespaced object that has none.
func (o *Object) SetNamespace(namespace string, guessed bool) {
	if o.offered == nil && !o.BuiltIn() && !o.Namespaced() {
		o.offered = &offer{namespace, guessed}
	}
	if o.Namespace == "" && !o.NamespaceUnknown && o.Namespaced() {
		o.Namespace, o.NamespaceGuessed, o.NamespaceUnknown = namespace, guessed, value.HasPlaceholder(namespace)
	}
}

// Namespaced reports whether objects of this kind are in a namespace.
func (o *Object) Namespaced() bool {
	if o.scope != unstatedScope {
		return o.scope == namespaceScope
	}
	return registry.Namespaced(o.GroupKind)
}

// Key is the object's identity.
func (o *Object) Key() Key { return Key{o.GroupKind, o.Namespace, o.Name} }

// Equal reports whether two objects say the same, wherever they are written.
func (o *Object) Equal(other *Object) bool {
	return o.Key() == other.Key() && o.Role == other.Role && o.NamespaceGuessed == other.NamespaceGuessed &&
		(o.Root == other.Root || o.Root.Equal(other.Root))
}

// Defines returns the kind that a CRD defines. Usable is false for any other object, and for a CRD that can judge none.
func (o *Object) Defines() (kind kinds.GroupKind, usable bool) {
	if o.GroupKind != kinds.CRD {
		return kind, false
	}
	kind = kinds.GroupKind{Group: o.Get("spec", "group").Str(), Kind: o.Get("spec", "names", "kind").Str()}
	return kind, (o.Role == Whole || o.Role == External) && kind.Group != "" && kind.Kind != "" &&
		o.Get("apiVersion").Str() == "apiextensions.k8s.io/v1"
}

// Get follows keys from the object's root. A nil object has no fields.
func (o *Object) Get(keys ...string) *value.Node {
	if o == nil {
		return nil
	}
	return o.Root.Get(keys...)
}

// Annotation returns one annotation, which is unknown if they all are.
func (o *Object) Annotation(key string) *value.Node { return o.Get("metadata", "annotations", key) }

// FluxSetting reads what the object tells kustomize-controller, by an annotation or a label.
func (o *Object) FluxSetting(name string) string {
	key := "kustomize.toolkit.fluxcd.io/" + name
	return cmp.Or(o.Annotation(key).Str(), o.Labels().Get(key).Str())
}

// Labels returns the object's own labels.
func (o *Object) Labels() *value.Node { return o.Get("metadata", "labels") }

// PodTemplate returns the map with the metadata and spec of a workload's pods, or nil.
func (o *Object) PodTemplate() *value.Node {
	if path, isWorkload := registry.PodTemplate(o.GroupKind); isWorkload {
		return path.Follow(o.Root)
	}
	return nil
}

// String is how messages name the object: "Ingress shop/web". A guessed namespace is left out.
func (o *Object) String() string {
	kind, name := cmp.Or(o.Kind, "the object"), o.shownName()
	if o.Namespace == "" || o.NamespaceGuessed {
		return kind + " " + name
	}
	return kind + " " + o.Namespace + "/" + name
}

func (o *Object) shownName() string {
	switch prefix := o.Get("metadata", "generateName"); {
	case o.Name != "":
		return o.Name
	case prefix.Str() != "" && !prefix.IsSecret():
		return prefix.Str() + "*"
	case o.Resource != nil:
		return o.Resource.Name
	}
	return "(unnamed)"
}

// ID is the "object" of a report: the URN or address of a resource, else the key.
func (o *Object) ID() string {
	if o.Resource != nil {
		return o.Resource.Address
	}
	return Key{o.GroupKind, o.Namespace, o.shownName()}.String()
}

// Span is where the object is defined: at its name.
func (o *Object) Span() source.Span {
	return cmp.Or(o.Get("metadata", "name"), o.Get("kind"), o.Root).Span()
}

// Related points a finding at the object's definition.
func (o *Object) Related() source.Related {
	switch {
	case o.MadeBy != nil:
		return source.Related{Message: o.String() + ", made from " + o.MadeBy.String(), At: o.Span()}
	case o.Span().File() == "":
		return source.Related{}
	}
	return source.Related{Message: o.String(), At: o.Span()}
}
