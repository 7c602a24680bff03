package graph

import (
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Status is the outcome of resolving a reference.
type Status string

// The statuses, as policies read them.
const (
	// Resolved targets are in the input.
	Resolved Status = "resolved"
	// External targets exist without being defined: every cluster has them, or a producer makes them.
	External Status = "external"
	// Missing targets are absent, and nothing in the input could make them.
	Missing Status = "missing"
	// Undecidable targets are unknown, or may be made by something that klint cannot see.
	Undecidable Status = "undecidable"
)

// Reference is one field that names or selects other objects.
type Reference struct {
	// Edge is the registry's row for the field.
	Edge *registry.Edge
	From *object.Object
	// At is the name or the selector, and Holder the map or list item that the edge's path leads to.
	At, Holder *value.Node

	// These are the kind, namespace and name of the target. Name is masked if it is secret, and empty for a selector.
	kinds.GroupKind
	Namespace, Name string
	// Selector is nil for a reference by name.
	Selector *Selector
	Optional bool
	Port     Port

	Status Status
	// Targets are all that fit. Several with one name are alternatives or patches of one object.
	Targets []*object.Object
	// Open means that objects of which too little is known may be targets too.
	Open bool
	// MayScrapeOthers means that the only reason for Open is that a monitor may be meant for what an operator makes.
	MayScrapeOthers bool
	Evidence

	// name is Name without the mask.
	name string
	// namespaceGuessed is true if the namespace is the referrer's own, and that was guessed.
	namespaceGuessed, namespaceUnknown bool
	// anywhere means that the target may lie in any namespace. Namespace is then empty.
	anywhere bool
	// misnamed is set where the form of the name alone shows that it misses its target.
	misnamed *Evidence
	// inOtherUnit means that the targets are those of another unit.
	inOtherUnit bool
	// possibleTargets holds what a partly unknown selector may select.
	possibleTargets []*object.Object
	// unlikelyProduct has unknown labels, and is taken for the target only if there is no near miss.
	unlikelyProduct *object.Object
}

// Port is the port of a Service that a reference asks for: by Number or by Name, or neither.
type Port struct {
	Number int64
	Name   string
	// At is what to blame. For an Implied port it is the map that does not state one.
	At      *value.Node
	Implied bool
}

func (p Port) String() string {
	switch {
	case p.At.IsSecret():
		return "[secret]"
	case p.Name != "":
		return strconv.Quote(p.Name)
	}
	return strconv.FormatInt(p.Number, 10)
}

// Key identifies the target of a reference by name.
func (r *Reference) Key() object.Key {
	return object.Key{GroupKind: r.GroupKind, Namespace: r.Namespace, Name: r.name}
}

// InOtherUnit reports whether the targets lie in another unit.
func (r *Reference) InOtherUnit() bool { return r.inOtherUnit }

// Verb says what the referrer does with its target: "routes /cart to".
func (r *Reference) Verb() string {
	if path := r.Holder.Get("path").InClear(); r.Edge.Rule == registry.BackendRule && path != "" {
		return "routes " + path + " to"
	}
	return r.Edge.Verb
}

// NeedsGrant reports whether the reference is one of the Gateway API's across namespaces.
func (r *Reference) NeedsGrant() bool {
	return r.Edge.NeedsGrant && r.Namespace != r.From.Namespace && !r.namespaceUnknown && !r.From.NamespaceUnknown
}

// Keys lists the keys that the reference asks of a ConfigMap or a Secret.
func (r *Reference) Keys() []*value.Node {
	var keys []*value.Node
	if r.Edge.Key.IsSet() {
		r.Edge.Key.Each(r.Holder, func(key *value.Node) { keys = append(keys, key) })
	}
	return keys
}

// Sought names the target for a message: `Service "web"`, with its namespace if that is another.
func (r *Reference) Sought() string {
	text := r.Kind + " " + strconv.Quote(r.Name)
	if r.Namespace != "" && r.Namespace != r.From.Namespace {
		text += " in namespace " + r.Namespace
	}
	return text
}

// Searched says where a selector looks, unless that is the referrer's own namespace: " in namespace shop".
func (r *Reference) Searched() string {
	switch namespaces := r.namespaces(); {
	case namespaces[0] == anyNamespace:
		return " in any namespace"
	case len(namespaces) == 1 && namespaces[0] == r.From.Namespace:
		return ""
	default:
		return " in namespace " + strings.Join(namespaces, " or ")
	}
}

// words lists the name, or the values of the selector's labels.
func (r *Reference) words() []string {
	if r.Selector == nil {
		return []string{r.name}
	}
	var words []string
	for _, wanted := range r.Selector.requirements {
		if wanted.isPair() && !strings.ContainsFunc(wanted.values[0], isWordBreak) {
			words = append(words, wanted.values[0])
		}
	}
	return words
}
