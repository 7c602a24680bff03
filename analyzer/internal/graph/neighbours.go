package graph

import (
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// borrow looks for the target in the other units, nearest first, and reports whether that settles it.
func (s *Scope) borrow(ref *Reference) bool {
	if len(s.graph.units) == 1 {
		return false
	}
	world := s.graph.world()
	nearest := s.nearest(ref.From, world.exact(ref))
	if len(nearest) > 0 && s.unit.Format == object.Helm && len(s.unit.Makers) > 0 && nearest[0].Unit.Format == object.Helm {
		// The other chart may be the absent dependency, which would get other values.
		ref.conclude(Evidence{Reason: unknown, Candidate: nearest[0]})
		return true
	}
	if ref.take(nearest) {
		ref.borrowed = true
		return true
	}
	// Whatever has an unknown name in some far corner of a repository would fit every reference, so it must be a neighbour's.
	accept := func(o *object.Object) bool {
		return s.mayBorrow(o) && (o.MadeBy != nil || !o.NamespaceGuessed && !o.NamespaceUnknown || ref.Selector == nil && o.Name == ref.name)
	}
	var vague *object.Object
	if ref.Selector == nil {
		vague = world.perhapsNamed(ref, accept)
	} else {
		labels, _ := world.labelled(ref.GroupKind)
		vague = firstWhere(labels().perhapsMatching(ref.namespaces(), ref.Selector.requirements), accept)
	}
	if vague != nil {
		ref.concludeVague(vague)
	}
	return vague != nil
}

// nearest keeps the lendable objects whose folder has the most in common with the referrer's.
func (s *Scope) nearest(referrer *object.Object, objects []*object.Object) []*object.Object {
	home := folderOf(referrer)
	return s.nearestTo.Get(objects, home, func() []*object.Object { return s.findNearest(home, objects) })
}

func (s *Scope) findNearest(home string, objects []*object.Object) []*object.Object {
	var nearest []*object.Object
	best := -1
	for _, o := range objects {
		if !s.mayBorrow(o) {
			continue
		}
		shared := tree.SharedFolders(home, folderOf(o))
		if shared > best {
			best, nearest = shared, nil
		}
		if shared == best {
			nearest = append(nearest, o)
		}
	}
	if len(nearest) == len(objects) {
		// Referrers in different folders then still share one group.
		return objects
	}
	return nearest
}

func folderOf(o *object.Object) string {
	if o.Unit.Built {
		return o.Unit.Dir
	}
	return path.Dir(o.Span().File())
}

// mayBorrow is true for another unit's object, unless that unit is a variant or the object lies unlisted beside this unit's kustomization.
func (s *Scope) mayBorrow(o *object.Object) bool {
	if o.Unit == s.unit || o.Unit == nil || s.isVariant(o.Unit) {
		return false
	}
	return !slices.ContainsFunc(s.unit.Unlisted, func(unlisted *object.Object) bool { return unlisted.Span().File() == o.Span().File() })
}

// isVariant reports whether both units define one workload, as dev and prod do. They are then never applied together.
func (s *Scope) isVariant(other *object.Unit) bool {
	return s.variants.Get(other, func() bool {
		fewer, more := s.workloads(), s.graph.scopes[other].workloads()
		if len(fewer) > len(more) {
			fewer, more = more, fewer
		}
		for key := range fewer {
			if more[key] {
				return true
			}
		}
		return false
	})
}

func (s *Scope) indexWorkloads() map[object.Key]bool {
	workloads := map[object.Key]bool{}
	for _, o := range s.unit.Objects {
		if o.Role != object.Whole || o.PodTemplate() == nil {
			continue
		}
		key := o.Key()
		// Each stack gives an auto-named workload another suffix.
		if o.Resource != nil && len(o.FormerNames) > 0 {
			key.Name = o.FormerNames[0]
		}
		if key.Name != "" {
			workloads[key] = true
		}
	}
	return workloads
}
