package graph

import (
	"context"
	"iter"
	"reflect"
	"slices"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/pick"
)

// Scope is one unit's part of the graph.
type Scope struct {
	unit     *object.Unit
	others   others
	settings *config.Settings

	// own indexes the unit's objects, and those that its producers make.
	own      func() *index
	deleted  func() *index
	unlisted func() *index
	// mistyped indexes the objects with a typo in their kind or group, under the kind that was meant.
	mistyped      func() *index
	unlistedFiles func() map[string]bool
	workloads     func() map[object.Key]bool
	operators     func() operators
	usage         func() *usage
	variants      lazy.Map[*object.Unit, bool]
	derived       lazy.Map[reflect.Type, any]

	// These remember what is worked out for a list of objects that many references share.
	inCluster                    PerGroup[*object.Cluster, []*object.Object]
	nearestTo, unusedBy, movable PerGroup[string, []*object.Object]
	withKeys                     PerGroup[string, []*object.Object]
	servicePorts, podPorts       PerGroup[struct{}, Ports]

	// resolved fills the two fields below, and returns the scope.
	resolved   func() *Scope
	references []*Reference
	byReferrer map[*object.Object][]*Reference
}

func newScope(ctx context.Context, unit *object.Unit, all others, settings *config.Settings) *Scope {
	s := &Scope{unit: unit, others: all, settings: settings}
	s.resolved = sync.OnceValue(func() *Scope {
		s.resolve(ctx)
		return s
	})
	s.own = sync.OnceValue(func() *index { return newIndex(s.ownObjects()) })
	s.deleted = sync.OnceValue(func() *index { return newIndex(s.withProducts(unit.Deleted)) })
	s.unlisted = sync.OnceValue(func() *index { return newIndex(unit.Unlisted) })
	s.mistyped = sync.OnceValue(func() *index { return newIndex(withCorrectedKinds(unit.Objects)) })
	s.unlistedFiles = sync.OnceValue(s.indexUnlistedFiles)
	s.workloads = sync.OnceValue(s.indexWorkloads)
	s.operators = sync.OnceValue(s.indexOperators)
	s.usage = sync.OnceValue(s.findUsage)
	return s
}

// resolve takes two rounds, because most near misses must be objects that no other reference uses.
func (s *Scope) resolve(ctx context.Context) {
	perObject, _ := parallel.Map(ctx, s.unit.Objects, func(o *object.Object) []*Reference {
		references := s.referencesIn(o)
		for _, ref := range references {
			s.resolveLocally(ref)
		}
		return references
	})
	s.references = slices.Concat(perObject...)
	s.byReferrer = make(map[*object.Object][]*Reference, len(perObject))
	for i, references := range perObject {
		if len(references) > 0 {
			s.byReferrer[s.unit.Objects[i]] = references
		}
	}
	absent := pick.Where(s.references, func(ref *Reference) bool { return ref.Reason == notInUnit })
	if len(absent) > 0 {
		// Usage is read from the references, so it must be known before the second round changes them.
		s.usage()
	}
	_, _ = parallel.Map(ctx, absent, func(ref *Reference) bool {
		s.classifyAbsence(ref)
		return true
	})
}

// Derived lets another package keep a value with a scope. It is computed once for each type.
func Derived[T any](s *Scope, compute func(*Scope) T) T {
	return s.derived.Get(reflect.TypeFor[T](), func() any { return compute(s) }).(T)
}

// Unit returns the unit whose scope this is.
func (s *Scope) Unit() *object.Unit { return s.unit }

// References lists all the unit's references, object by object.
func (s *Scope) References() []*Reference { return s.references }

// ReferencesOf lists one object's references.
func (s *Scope) ReferencesOf(o *object.Object) []*Reference { return s.byReferrer[o] }

// ReferencesFor yields the references whose absent target the rule reports.
func (s *Scope) ReferencesFor(rule string) iter.Seq[*Reference] {
	return func(yield func(*Reference) bool) {
		for _, ref := range s.references {
			if ref.Edge.Rule == rule && !yield(ref) {
				return
			}
		}
	}
}

// OfKind lists the unit's own objects of a kind, in their written order.
func (s *Scope) OfKind(kind kinds.GroupKind) []*object.Object { return s.own().byKind[kind] }

// Copies lists the unit's objects that have this key, in their written order.
func (s *Scope) Copies(key object.Key) []*object.Object { return s.own().byKey[key] }

// reachable drops the objects that go to another cluster than the referrer does.
func (s *Scope) reachable(referrer *object.Object, objects []*object.Object) []*object.Object {
	if referrer.Cluster == nil {
		return objects
	}
	return s.inCluster.Get(objects, referrer.Cluster, func() []*object.Object {
		return pick.Where(objects, func(o *object.Object) bool {
			return referrer.Cluster.Relate(o.Cluster) <= object.UndecidedCluster
		})
	})
}
