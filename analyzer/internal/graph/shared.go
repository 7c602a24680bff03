package graph

import (
	"cmp"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
	"github.com/klint-dev/klint/analyzer/internal/registry"
)

// Deployers, sources, projects, stores, issuers and Gateways serve many units, and lie in one of their own. This file
// holds the evidence about such a target that the whole cluster gives.

// isAppliedBeside reports whether an object of any unit is applied together with this unit.
func (s *Scope) isAppliedBeside(o *object.Object) bool {
	return s.isOwn(o) || s.mayUse(o) && !o.Unit.IsParked()
}

func (s *Scope) isOwn(o *object.Object) bool { return o.Unit.FirstGuess() == s.unit.FirstGuess() }

// nearMissInCluster is nearMiss for a shared target, among the objects of all the units of the cluster.
func (s *Scope) nearMissInCluster(ref *Reference) Evidence {
	if !registry.IsShared(ref.GroupKind) || s.isInVariant(ref) {
		return Evidence{}
	}
	mayBeMeant := func(o *object.Object) bool {
		return o.Key() != ref.From.Key() && ref.mayReach(o) && s.isAppliedBeside(o)
	}
	if miss := s.sharedInOtherNamespace(ref, mayBeMeant); miss.Reason != found {
		return miss
	}
	for _, kind := range registry.Family(ref.GroupKind) {
		key := object.Key{GroupKind: kind, Name: ref.name}
		if s.isNamespaced(kind) {
			key.Namespace = cmp.Or(ref.Namespace, ref.From.Namespace)
		}
		o := pick.FirstWhere(s.others.withKey(key), mayBeMeant)
		if o != nil && (ref.Edge.ExpectedBesideOthers || s.isUnreferencedInCluster(ref, o)) {
			return Evidence{Reason: OtherKind, Candidate: o}
		}
	}
	names := s.others.spellingsIn(ref.GroupKind, ref.query().namespace)
	for _, name := range names.typos.Typos(ref.name) {
		if o := pick.FirstWhere(names.byName[name], mayBeMeant); o != nil {
			return Evidence{Reason: Misspelt, Candidate: o}
		}
	}
	return s.nearInstalled(ref)
}

// nearInstalled looks for a near miss among what an installer makes, such as Flux's source flux-system. The input has
// no such object, so it counts only where another reference of the unit shows that this cluster does.
func (s *Scope) nearInstalled(ref *Reference) Evidence {
	for _, o := range Derived(s, findInstalled).objects {
		switch {
		case o.GroupKind != ref.GroupKind:
		case ref.query().searches(o.Namespace) && nearmiss.Typo(ref.name, o.Name):
			return Evidence{Reason: Misspelt, Candidate: o}
		case o.Name == ref.name && ref.Edge.Namespace.IsSet() && !ref.namespaceGuessed:
			return Evidence{Reason: SharedElsewhere, Candidate: o}
		}
	}
	return Evidence{}
}

// installed are the shared objects of installers that a unit names. Each has the position of a reference to it.
type installed struct{ objects []*object.Object }

func findInstalled(s *Scope) installed {
	var found installed
	seen := map[object.Key]bool{}
	for _, ref := range s.references {
		if !registry.IsShared(ref.GroupKind) || ref.namespaceGuessed || seen[ref.Key()] {
			continue
		}
		seen[ref.Key()] = true
		if _, exists := inEveryCluster(ref.query()); exists {
			found.objects = append(found.objects, &object.Object{
				GroupKind: ref.GroupKind, Namespace: ref.Namespace, Name: ref.name,
				Root: ref.At, Role: object.External, Unit: s.unit,
			})
		}
	}
	return found
}

// isInVariant reports whether the target lies in a unit that only a shared workload tells from this one. That is too
// weak a sign that the two go to different clusters.
func (s *Scope) isInVariant(ref *Reference) bool {
	return slices.ContainsFunc(s.others.exact(ref.query()), func(o *object.Object) bool {
		return !s.isOwn(o) && !s.unit.Cluster.Differs(o.Unit.Cluster) && s.sharesWorkload(o.Unit)
	})
}

func (s *Scope) sharedInOtherNamespace(ref *Reference, mayBeMeant func(*object.Object) bool) Evidence {
	canStateOne := ref.Edge.Namespace.IsSet()
	if ref.namespaceGuessed || !canStateOne && !ref.Edge.ExpectedBesideOthers {
		return Evidence{}
	}
	o := pick.FirstWhere(s.others.named(ref.GroupKind, ref.name), func(o *object.Object) bool {
		return o.Name == ref.name && o.Namespace != ref.Namespace && !o.NamespaceGuessed && !o.NamespaceUnknown && mayBeMeant(o)
	})
	if o == nil {
		return Evidence{}
	}
	statesNone := canStateOne && ref.Edge.Namespace.Field(ref.Holder).Text() == ""
	sameCluster := s.isOwn(o) || s.unit.Cluster.Relate(o.Unit.Cluster) == object.SameCluster
	switch {
	case statesNone && !ref.Edge.ExpectedBesideOthers:
		return Evidence{Reason: SharedElsewhere, Candidate: o}
	case sameCluster && s.isUnreferencedInCluster(ref, o):
		return Evidence{Reason: OtherNamespace, Candidate: o}
	case statesNone, sameCluster && canStateOne:
		return Evidence{Reason: SharedElsewhere, Candidate: o}
	}
	return Evidence{}
}

// isUnreferencedInCluster asks this unit and the object's own. To ask all would tie every unit's result to every other.
func (s *Scope) isUnreferencedInCluster(ref *Reference, o *object.Object) bool {
	return s.usage().isUnreferenced(ref.Edge.Usage, o) && !Derived(s.others.scopeOf(o.Unit), findSharedTargets).named[o.Key()]
}

// sharedTargets are the shared objects that a unit names, whether they exist or not.
type sharedTargets struct{ named map[object.Key]bool }

func findSharedTargets(s *Scope) sharedTargets {
	targets := sharedTargets{map[object.Key]bool{}}
	for _, o := range s.unit.Objects {
		for _, ref := range s.referencesIn(o) {
			if registry.IsShared(ref.GroupKind) {
				targets.named[ref.Key()] = true
			}
		}
	}
	return targets
}

// classifyBesideOthers ends classifyAbsence for a kind of which a repository defines all or none.
func (s *Scope) classifyBesideOthers(ref *Reference) Evidence {
	isAnother := func(o *object.Object) bool {
		return o.Role == object.Whole && o.Key() != ref.From.Key() && ref.mayReach(o) && s.isAppliedBeside(o)
	}
	// A chart that nothing installs leaves such names to whoever does.
	isBareChart := s.unit.Format == object.Helm && s.unit.Standing.Level != object.Deployed
	if isBareChart || s.isInVariant(ref) || !slices.ContainsFunc(s.others.ofKind(ref.GroupKind), isAnother) {
		return Evidence{Reason: MadeElsewhere}
	}
	if creator := s.unrenderedManifests(ref); creator != nil {
		return Evidence{Reason: MayBeCreated, Creator: creator}
	}
	if s.IsMostlyMadeElsewhere(ref.From.GroupKind, ref.GroupKind) {
		return Evidence{Reason: MadeElsewhere}
	}
	return Evidence{Reason: Absent}
}

// unrenderedManifests returns a source that may hold the target, is no chart, and is not the referrer's own.
func (s *Scope) unrenderedManifests(ref *Reference) *object.PossibleCreator {
	namespace := cmp.Or(ref.Namespace, ref.From.Namespace)
	mayHold := func(creator *object.PossibleCreator) bool {
		return !creator.Packaged && creator.At.Compare(ref.From.Span()) != 0
	}
	for i := range s.unit.PossibleCreators {
		creator := &s.unit.PossibleCreators[i]
		inNamespace := creator.Namespace == "" || creator.Namespace == namespace || ref.namespaceGuessed
		if inNamespace && mayHold(creator) && (creator.Cluster == nil || !creator.Cluster.Differs(s.unit.Cluster)) {
			return creator
		}
	}
	for _, placed := range slices.Concat(s.others.creatorsIn(namespace), s.others.creatorsIn("")) {
		if mayHold(placed.creator) && s.mayCreateFor(placed) {
			return placed.creator
		}
	}
	return nil
}

// AppliedBy lists the builds that a deployer of any unit applies.
func (s *Scope) AppliedBy(deployer *object.Object) []*object.Unit {
	return pick.Where(s.others.appliedBy(deployer), func(unit *object.Unit) bool {
		return unit.Deployer.Span().Compare(deployer.Span()) == 0 && unit.Deployer.Get("spec").Equal(deployer.Get("spec"))
	})
}

// FindAll lists the objects of a kind and name, in any namespace, that the referrer would meet.
func (s *Scope) FindAll(referrer *object.Object, kind kinds.GroupKind, name string) []*object.Object {
	q := query{GroupKind: kind, name: name, namespace: anyNamespace}
	if own := s.reachable(referrer, s.own().exact(q)); len(own) > 0 {
		return own
	}
	return s.nearest(referrer, s.others.exact(q))
}
