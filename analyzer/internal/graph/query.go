package graph

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// query is what a reference asks for, without who asks.
type query struct {
	kinds.GroupKind
	// A query has either a name or a selector.
	name     string
	selector *Selector
	// namespace is the first of those that are searched, and guessed means that nothing stated it.
	namespace string
	guessed   bool
}

func (r *Reference) query() query {
	q := query{r.GroupKind, r.name, r.Selector, r.Namespace, r.namespaceGuessed}
	if r.anywhere {
		q.namespace = anyNamespace
	}
	return q
}

func (q query) namespaces() []string {
	if q.selector != nil && q.selector.namespaces != nil {
		return q.selector.namespaces
	}
	return []string{q.namespace}
}

func (q query) searches(namespace string) bool {
	return slices.Contains(q.namespaces(), namespace) || slices.Contains(q.namespaces(), anyNamespace)
}

// exact lists the objects that are the target, in whichever cluster.
func (x *index) exact(q query) []*object.Object {
	if q.selector == nil && q.namespace == anyNamespace {
		return pick.Where(x.named(q.GroupKind, q.name), func(o *object.Object) bool { return o.Name == q.name })
	}
	if q.selector == nil {
		return x.byKey[object.Key{GroupKind: q.GroupKind, Namespace: q.namespace, Name: q.name}]
	}
	return x.selectable(q.GroupKind).matching(q.namespaces(), q.selector.requirements)
}

// possible lists the objects whose unknown name, labels or namespace may turn out to be those that are asked for.
func (x *index) possible(q query) []*object.Object {
	if q.selector != nil {
		return x.selectable(q.GroupKind).perhapsMatching(q.namespaces(), q.selector.requirements)
	}
	inNamespace := func(o *object.Object) bool {
		return q.searches(o.Namespace) || o.NamespaceUnknown && value.MayBecome(o.Namespace, q.namespace)
	}
	namesakes := x.named(q.GroupKind, q.name)
	namesakes = x.inUnknownNamespace.Get(namesakes, struct{}{}, func() []*object.Object {
		return pick.Where(namesakes, func(o *object.Object) bool { return o.NamespaceUnknown })
	})
	namesakes = pick.Where(namesakes, func(o *object.Object) bool { return o.Name == q.name && inNamespace(o) })
	unnamed := pick.Where(x.unnamed[q.GroupKind], func(o *object.Object) bool {
		return (inNamespace(o) || o.NamespaceGuessed != q.guessed) && value.MayBecome(o.Name, q.name)
	})
	return append(slices.Clip(namesakes), unnamed...)
}

// inAnyNamespace lists the objects that would be the target if the namespace did not matter.
func (x *index) inAnyNamespace(q query) []*object.Object {
	switch {
	case q.selector == nil:
		return x.named(q.GroupKind, q.name)
	case q.selector.SelectsAll():
		return nil
	}
	return x.selectable(q.GroupKind).matching([]string{anyNamespace}, q.selector.requirements)
}

// ignoringGuesses is inAnyNamespace for the objects where at least one of the two sides does not state its namespace.
func (x *index) ignoringGuesses(q query) []*object.Object {
	candidates := x.inAnyNamespace(q)
	if q.guessed {
		return candidates
	}
	return x.inGuessedNamespace.Get(candidates, struct{}{}, func() []*object.Object {
		return pick.Where(candidates, func(o *object.Object) bool { return o.NamespaceGuessed })
	})
}

// joinedByGuess picks, from the result of ignoringGuesses, a target that seems to be in another namespace.
// `kubectl apply -n` may put it in the referrer's.
func (q query) joinedByGuess(candidates []*object.Object, accept func(*object.Object) bool) *object.Object {
	return pick.FirstWhere(candidates, func(o *object.Object) bool {
		return o.Namespace != q.namespace && (q.selector != nil || o.Name == q.name) && accept(o)
	})
}

// exactOrJoined returns a target, or else an object that is one if a guessed namespace is wrong, or else nil.
func (x *index) exactOrJoined(ref *Reference) *object.Object {
	q := ref.query()
	if exact := x.exact(q); len(exact) > 0 {
		return exact[0]
	}
	return q.joinedByGuess(x.ignoringGuesses(q), ref.mayReach)
}
