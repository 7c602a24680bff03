package graph

import (
	"strings"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Edge is a row of the table of references. Paths are dotted, with [] for each item of a list.
type Edge struct {
	// From lists the referrers. None means every kind with a pod template, and Path then starts at the pod's spec.
	From []kinds.GroupKind
	// Path leads to the holders: the maps in which the other paths start.
	Path string
	// Name is the target's name. An edge has either this or Selects.
	Name string
	// Selects is a selector: a map of labels if Plain, else one with matchLabels and matchExpressions.
	Selects string
	Plain   bool
	To      kinds.GroupKind
	// Namespace overrides the referrer's own, where it is given.
	Namespace string
	Port      PortRule
	// Key names keys of a ConfigMap or Secret. Volume says that binaryData serves too.
	Key    string
	Volume bool

	// Rule reports an absent target, with Verb in its message.
	Rule, Verb string
	// Shipped targets come with their user, so their absence is a warning rather than a note.
	Shipped bool
	// Granted references need a ReferenceGrant to cross namespaces.
	Granted bool

	// sort groups the edges for which an object counts as used.
	sort string
	// controller carries a backend's traffic, where the kind alone tells.
	controller string
	// refine settles what the paths cannot express. It returns false if the field is no reference after all.
	refine func(*Scope, *Reference) bool
}

// PortRule says where a backend states its port, and what of the Service that must equal.
type PortRule struct {
	// Number equals a Service port, and Name a Service port's name. They may be one path.
	Number, Name string
	// Default applies where no port is given.
	Default int64
	// OfPod means that a number is the pod's port, not the Service's.
	OfPod bool
}

// Edges returns the table of references.
func Edges() []*Edge { return edges() }

var edgesByKind = sync.OnceValue(func() map[kinds.GroupKind][]*Edge {
	byKind := map[kinds.GroupKind][]*Edge{}
	for _, edge := range edges() {
		for _, from := range edge.From {
			byKind[from] = append(byKind[from], edge)
		}
		if len(edge.From) == 0 {
			byKind[anyPod] = append(byKind[anyPod], edge)
		}
	}
	return byKind
})

var anyPod = kinds.GroupKind{Kind: "*"}

// each visits the nodes at a path. A field of the wrong type holds none.
func each(node *value.Node, path string, visit func(*value.Node)) {
	for node != nil && path != "" {
		var step string
		step, path, _ = strings.Cut(path, ".")
		key, isList := strings.CutSuffix(step, "[]")
		node = node.Get(key)
		if isList {
			for item := range node.Items() {
				each(item, path, visit)
			}
			return
		}
	}
	if node != nil {
		visit(node)
	}
}

// at follows a path without lists. The empty path leads nowhere.
func at(node *value.Node, path string) *value.Node {
	if path == "" {
		return nil
	}
	for step := range strings.SplitSeq(path, ".") {
		node = node.Get(step)
	}
	return node
}

func (s *Scope) referencesIn(o *object.Object) []*Reference {
	if o.Role != object.Whole {
		return nil
	}
	var references []*Reference
	follow := func(start *value.Node, edges []*Edge) {
		for _, edge := range edges {
			each(start, edge.Path, func(holder *value.Node) {
				if ref := edge.read(o, holder); ref != nil && (edge.refine == nil || edge.refine(s, ref)) {
					references = append(references, ref.settle())
				}
			})
		}
	}
	follow(o.Root, edgesByKind()[o.GroupKind])
	if spec := o.PodTemplate().Get("spec"); spec.Kind() == value.Map {
		follow(spec, edgesByKind()[anyPod])
	}
	if o.GroupKind == kinds.Ingress {
		references = append(references, actionReferences(o)...)
	}
	return references
}

func (e *Edge) read(from *object.Object, holder *value.Node) *Reference {
	if holder.IsUnknown() {
		return nil
	}
	subject := at(holder, e.Name+e.Selects)
	var selector *Selector
	if e.Selects != "" {
		if selector = ParseSelector(subject, e.Plain); selector == nil {
			return nil
		}
	} else if subject.Str() == "" && !subject.IsUnknown() {
		return nil
	}
	optional := holder.Get("optional")
	ref := &Reference{
		Edge: e, From: from, At: subject, Holder: holder, GroupKind: e.To, Selector: selector, Port: e.Port.read(holder),
		Optional:  optional.IsTrue() || optional.IsUnknown(),
		Namespace: from.Namespace, namespaceGuessed: from.NamespaceGuessed, namespaceUnknown: from.NamespaceUnknown,
	}
	if selector == nil {
		ref.name = subject.Text()
	}
	if namespace := at(holder, e.Namespace); namespace.Str() != "" || namespace.IsUnknown() {
		ref.setNamespace(namespace.Text(), !known(namespace) || namespace.IsSecret())
		if namespace.IsSecret() {
			ref.Namespace = ""
		}
	} else if namespace.IsSet() && namespace.Kind() != value.String {
		return nil
	}
	return ref
}

func (r *Reference) setNamespace(namespace string, unknown bool) {
	r.Namespace, r.namespaceGuessed, r.namespaceUnknown = namespace, false, unknown
}

// settle completes a reference once its kind and name are final.
func (r *Reference) settle() *Reference {
	if !r.Namespaced() {
		r.setNamespace("", false)
	} else if r.Namespace == "" && r.Selector == nil {
		// A cluster-wide referrer that leaves the namespace out is refused by the server.
		r.namespaceUnknown = true
	}
	if r.Name = r.name; r.At.IsSecret() && r.Selector == nil {
		r.Name = source.Mask
	}
	return r
}

func (p PortRule) read(holder *value.Node) Port {
	number, name := at(holder, p.Number), at(holder, p.Name)
	if whole, ok := number.Int(); ok && whole > 0 {
		return Port{Number: whole, At: number}
	}
	if name.Str() != "" && known(name) {
		return Port{Name: name.Str(), At: name}
	}
	if p.Default != 0 && !number.IsSet() {
		return Port{Number: p.Default, At: holder, Implied: true}
	}
	return Port{}
}

// known is false for a value that something fills in later.
func known(node *value.Node) bool { return !node.IsUnknown() && !value.IsBlank(node.Str()) }
