package graph

import (
	"iter"
	"path"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// resolveElsewhere looks for the target in the other units, nearest first, and reports whether that settles it.
func (s *Scope) resolveElsewhere(ref *Reference) bool {
	nearest := s.nearest(ref.From, s.others.exact(ref.query()))
	if len(nearest) > 0 && nearest[0].Unit.IsParked() && !s.unit.IsParked() {
		// It may be applied by hand, but not surely as it lies.
		parked := &object.PossibleCreator{What: nearest[0].Span().File() + ", which is probably not deployed,", At: nearest[0].Span()}
		ref.conclude(Evidence{Reason: MayBeCreated, Creator: parked})
		return true
	}
	lacksDependency := s.unit.Format == object.Helm && len(s.unit.PossibleCreators) > 0
	if len(nearest) > 0 && lacksDependency && nearest[0].Unit.Format == object.Helm {
		// The other chart may be the absent dependency, which would get other values.
		ref.conclude(Evidence{Reason: unknown, Candidate: nearest[0]})
		return true
	}
	if len(nearest) > 0 && nearest[0].Unit.Guesses.OwnName != "" && strings.Contains(ref.name, object.DefaultRelease) {
		// The two charts meet only because klint made up the same release name for both.
		ref.conclude(Evidence{Reason: unknown, Candidate: nearest[0]})
		return true
	}
	if ref.resolveTo(nearest) {
		ref.inOtherUnit = true
		ref.MayScrapeOthers = !ref.Open && s.mayScrapeOthers(ref, nearest)
		ref.Open = ref.Open || ref.MayScrapeOthers
		return true
	}
	possible := pick.FirstWhere(s.others.possible(ref.query()), func(o *object.Object) bool {
		// An object with an unknown name and no stated namespace would fit every reference in the repository.
		statesNamespace := !o.NamespaceGuessed && !o.NamespaceUnknown
		hasName := ref.Selector == nil && o.Name == ref.name
		// A patch that is switched off, or that another build makes of this unit's own object, changes nothing here.
		isOthersPatch := o.Role == object.Fragment && (o.Unit.IsParked() || len(s.own().byKey[o.Key()]) > 0)
		return s.mayUse(o) && !isOthersPatch && (o.MadeBy != nil || statesNamespace || hasName)
	})
	if possible != nil {
		ref.concludePossible(possible)
	}
	return possible != nil
}

// nearest keeps those usable objects of other units whose folder has the most in common with the referrer's.
func (s *Scope) nearest(referrer *object.Object, objects []*object.Object) []*object.Object {
	home := folderOf(referrer)
	return s.nearestTo.Get(objects, home, func() []*object.Object {
		usable := pick.Where(objects, s.mayUse)
		if applied := pick.Where(usable, func(o *object.Object) bool { return !o.Unit.IsParked() }); len(applied) > 0 && !s.unit.IsParked() {
			usable = applied
		}
		most := 0
		for _, o := range usable {
			most = max(most, tree.SharedFolders(home, folderOf(o)))
		}
		return pick.Where(usable, func(o *object.Object) bool { return tree.SharedFolders(home, folderOf(o)) == most })
	})
}

func folderOf(o *object.Object) string {
	if o.Unit.Built {
		return o.Unit.Dir
	}
	return path.Dir(o.Span().File())
}

// mayUse reports whether the object is another unit's, and may be applied together with this unit. That is not so if
// the other unit is a variant, or if the object lies beside this unit's kustomization, which does not list it.
func (s *Scope) mayUse(o *object.Object) bool {
	return o.Unit != nil && o.Unit.FirstGuess() != s.unit.FirstGuess() && !s.isVariant(o.Unit) && !s.unlistedFiles()[o.Span().File()]
}

func (s *Scope) indexUnlistedFiles() map[string]bool {
	files := map[string]bool{}
	for _, o := range s.unit.Unlisted {
		files[o.Span().File()] = true
	}
	return files
}

// isVariant reports whether two units are never applied together: they go to different clusters, or share a workload.
func (s *Scope) isVariant(other *object.Unit) bool {
	return s.unit.Cluster.Differs(other.Cluster) || s.sharesWorkload(other)
}

// sharesWorkload reports whether both units define one workload, as dev and prod do.
func (s *Scope) sharesWorkload(other *object.Unit) bool {
	return s.variants.Get(other, func() bool {
		fewer, more := s.others.scopeOf(s.unit.FirstGuess()).workloads(), s.others.scopeOf(other).workloads()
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

// ScopeOf returns the scope of one of the units that world.View.AllUnits gave.
func (s *Scope) ScopeOf(unit *object.Unit) *Scope { return s.others.scopeOf(unit).resolved() }

// SelectionOf returns what a Service, budget, policy or monitor selects, or nil. The object may be of another unit.
func (s *Scope) SelectionOf(o *object.Object) *Reference {
	selects := func(ref *Reference) bool { return ref.Selector != nil }
	if o.Unit == s.unit {
		return pick.FirstWhere(s.byReferrer[o], selects)
	}
	other := s.others.scopeOf(o.Unit)
	if other == nil {
		return nil
	}
	ref := pick.FirstWhere(other.referencesIn(o), selects)
	if ref != nil {
		other.resolveLocally(ref)
	}
	return ref
}

// Visible yields the objects of a kind in this unit, and then those of the units that may be applied with it.
func (s *Scope) Visible(kind kinds.GroupKind) iter.Seq[*object.Object] {
	return s.VisibleWhere(kind, func(*object.Object) bool { return true })
}

// VisibleWhere is Visible for the objects that fit. The units of the others are not compared with this one.
func (s *Scope) VisibleWhere(kind kinds.GroupKind, fits func(*object.Object) bool) iter.Seq[*object.Object] {
	return func(yield func(*object.Object) bool) {
		for _, o := range s.OfKind(kind) {
			if fits(o) && !yield(o) {
				return
			}
		}
		for _, o := range s.others.ofKind(kind) {
			if fits(o) && s.mayUse(o) && !yield(o) {
				return
			}
		}
	}
}

// ResourcesElsewhere yields the Pulumi or Terraform resources of a type in the other units that are no variants.
func (s *Scope) ResourcesElsewhere(resourceType string) iter.Seq[*object.Resource] {
	return func(yield func(*object.Resource) bool) {
		for _, placed := range s.others.resourcesOfType(resourceType) {
			if placed.unit != s.unit && !s.isVariant(placed.unit) && !yield(placed.resource) {
				return
			}
		}
	}
}

// Find returns the object with this key that the referrer would meet: in this unit, or else in the nearest other.
func (s *Scope) Find(referrer *object.Object, key object.Key) *object.Object {
	found := s.reachable(referrer, s.own().byKey[key])
	if len(found) == 0 {
		found = s.nearest(referrer, s.others.withKey(key))
	}
	if len(found) == 0 {
		return nil
	}
	return found[len(found)-1]
}
