package graph

import (
	"context"
	"iter"
	"slices"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
)

// Scope is one unit's part of the graph.
type Scope struct {
	graph *Graph
	unit  *object.Unit
	// own indexes the unit's objects, and those that its producers make.
	own      func() *index
	deleted  func() *index
	unlisted func() *index
	// mistyped indexes the objects whose kind or group is a slip, under the kind that was meant.
	mistyped  func() *index
	workloads func() map[object.Key]bool
	operators func() operators
	albFlags  func() map[string]string
	backends  func() []Backend
	usage     func() *usage
	variants  lazy.Map[*object.Unit, bool]

	// These remember what is worked out for a list of objects that many references share.
	inCluster                    PerGroup[*object.Cluster, []*object.Object]
	nearestTo, unusedBy, movable PerGroup[string, []*object.Object]
	servicePorts, podPorts       PerGroup[struct{}, Ports]

	references []*Reference
	byReferrer map[*object.Object][]*Reference
}

func newScope(graph *Graph, unit *object.Unit) *Scope {
	s := &Scope{graph: graph, unit: unit}
	s.own = sync.OnceValue(func() *index { return newIndex(withProducts(unit.Objects)) })
	s.deleted = sync.OnceValue(func() *index { return newIndex(withProducts(unit.Deleted)) })
	s.unlisted = sync.OnceValue(func() *index { return newIndex(unit.Unlisted) })
	s.mistyped = sync.OnceValue(func() *index { return newIndex(withMeantKinds(unit.Objects)) })
	s.workloads = sync.OnceValue(s.indexWorkloads)
	s.operators = sync.OnceValue(s.indexOperators)
	s.albFlags = sync.OnceValue(s.findALBFlags)
	s.backends = sync.OnceValue(s.findBackends)
	s.usage = sync.OnceValue(s.findUsage)
	return s
}

// resolve takes two rounds, because a near miss must be an object that nothing else uses.
func (s *Scope) resolve(ctx context.Context) {
	perObject, _ := parallel.Map(ctx, s.unit.Objects, func(o *object.Object) []*Reference {
		references := s.referencesIn(o)
		for _, ref := range references {
			s.seek(ref)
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
	absent := slices.DeleteFunc(slices.Clone(s.references), func(ref *Reference) bool { return ref.Reason != sought })
	if len(absent) > 0 {
		s.usage()
	}
	_, _ = parallel.Map(ctx, absent, func(ref *Reference) bool {
		s.weigh(ref)
		return true
	})
}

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

// SelectionOf returns what a Service, budget, policy or monitor selects, or nil. The object may be of another unit.
func (s *Scope) SelectionOf(o *object.Object) *Reference {
	for _, ref := range s.byReferrer[o] {
		if ref.Selector != nil {
			return ref
		}
	}
	if lender := s.graph.scopes[o.Unit]; lender != nil && lender != s {
		for _, ref := range lender.referencesIn(o) {
			if ref.Selector != nil {
				lender.seek(ref)
				return ref
			}
		}
	}
	return nil
}

// OfKind lists the unit's own objects of a kind, in their written order.
func (s *Scope) OfKind(kind kinds.GroupKind) []*object.Object { return s.own().byKind[kind] }

// Copies lists the unit's objects that have this key, in their written order.
func (s *Scope) Copies(key object.Key) []*object.Object { return s.own().byKey[key] }

// Visible yields the objects of a kind in this unit, then those that other units can lend it.
func (s *Scope) Visible(kind kinds.GroupKind) iter.Seq[*object.Object] {
	return func(yield func(*object.Object) bool) {
		for _, o := range s.OfKind(kind) {
			if !yield(o) {
				return
			}
		}
		for _, o := range s.graph.world().byKind[kind] {
			if s.mayBorrow(o) && !yield(o) {
				return
			}
		}
	}
}

// Find returns the object with this key as the referrer would meet it: in this unit, else in the nearest that lends it.
func (s *Scope) Find(referrer *object.Object, key object.Key) *object.Object {
	found := s.reachable(referrer, s.own().byKey[key])
	if len(found) == 0 {
		found = s.nearest(referrer, s.graph.world().byKey[key])
	}
	if len(found) == 0 {
		return nil
	}
	return found[len(found)-1]
}

// reachable drops the objects that go to another cluster than the referrer does.
func (s *Scope) reachable(referrer *object.Object, objects []*object.Object) []*object.Object {
	if referrer.Cluster == nil {
		return objects
	}
	return s.inCluster.Get(objects, referrer.Cluster, func() []*object.Object {
		return where(objects, func(o *object.Object) bool {
			return referrer.Cluster.Relate(o.Cluster) <= object.UndecidedCluster
		})
	})
}
