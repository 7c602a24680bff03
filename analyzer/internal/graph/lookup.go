package graph

import (
	"cmp"
	"iter"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// Lookup finds the objects that a unit meets in its cluster. Unlike a Scope, it needs no resolved references.
type Lookup struct{ scope *Scope }

// Lookup returns that of a unit.
func (g *Graph) Lookup(unit *object.Unit) Lookup { return Lookup{g.scopeOf(unit)} }

// Lookup returns that of the scope's unit.
func (s *Scope) Lookup() Lookup { return Lookup{s} }

// Visible is as in Scope.
func (l Lookup) Visible(kind kinds.GroupKind) iter.Seq[*object.Object] { return l.scope.Visible(kind) }

// InForce returns the whole object with this key that is applied with the referrer, or nil.
// One of another unit that is parked is not.
func (l Lookup) InForce(referrer *object.Object, key object.Key) *object.Object {
	found := l.scope.Find(referrer, key)
	if found == nil || found.Role != object.Whole || found.Unit != referrer.Unit && found.Unit.IsParked() {
		return nil
	}
	return found
}

// Keys lists the keys of the visible objects of a kind that fit, sorted and each once.
func (l Lookup) Keys(kind kinds.GroupKind, fits func(*object.Object) bool) []object.Key {
	var keys []object.Key
	for o := range l.scope.VisibleWhere(kind, fits) {
		keys = append(keys, o.Key())
	}
	slices.SortFunc(keys, func(a, b object.Key) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name))
	})
	return slices.Compact(keys)
}

// NamespaceOf returns the Namespace that an object is known to go to, or nil.
func (l Lookup) NamespaceOf(o *object.Object) *object.Object {
	if o.Namespace == "" || o.NamespaceGuessed || o.NamespaceUnknown {
		return nil
	}
	return l.InForce(o, object.Key{GroupKind: kinds.Namespace, Name: o.Namespace})
}

// LimitRangesOf lists the LimitRanges of an object's namespace.
func (l Lookup) LimitRangesOf(o *object.Object) []*object.Object {
	kind := kinds.GroupKind{Kind: "LimitRange"}
	byNamespace := Derived(l.scope, func(*Scope) *limitRangeKeys { return &limitRangeKeys{} })
	keys := byNamespace.Get(o.Namespace, func() []object.Key {
		return l.Keys(kind, func(limits *object.Object) bool { return limits.Namespace == o.Namespace })
	})
	var ranges []*object.Object
	for _, key := range keys {
		limits := l.InForce(o, key)
		if limits == nil || limits.NamespaceGuessed != o.NamespaceGuessed {
			continue
		}
		// Two units that state no namespace need not be given the same one.
		if limits.Unit == o.Unit || !o.NamespaceGuessed && !o.NamespaceUnknown {
			ranges = append(ranges, limits)
		}
	}
	return ranges
}

// Defaults says what LimitRanges give a container that states nothing of a resource.
type Defaults struct{ Request, Limit bool }

// DefaultsOf follows the server's defaulting of a LimitRange: max stands in for default, and that or min for defaultRequest.
func (l Lookup) DefaultsOf(workload *object.Object, resource string) (given Defaults) {
	for _, limits := range l.LimitRangesOf(workload) {
		for item := range limits.Get("spec", "limits").Items() {
			has := func(key string) bool { return item.Get("type").Str() == "Container" && item.Get(key, resource).IsSet() }
			given.Limit = given.Limit || has("default") || has("max")
			given.Request = given.Request || given.Limit || has("defaultRequest") || has("min")
		}
	}
	return given
}

type limitRangeKeys struct {
	lazy.Map[string, []object.Key]
}

// ShareCluster reports whether two objects are known to go to one cluster.
func ShareCluster(a, b *object.Object) bool {
	if a.Unit.FirstGuess() == b.Unit.FirstGuess() {
		return a.Cluster.Relate(b.Cluster) == object.SameCluster
	}
	relation := a.Unit.Cluster.Relate(b.Unit.Cluster)
	return relation == object.SameCluster || relation == object.UndecidedCluster && a.Unit.FluxRoot() == b.Unit.FluxRoot()
}
