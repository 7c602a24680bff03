package graph

import (
	"slices"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// An object's namespace is a reference too. It is kept apart from the others, since every object has one and a unit
// needs only one verdict for each name.

// These describe an object's own namespace, and the one that a deployer sends its objects to.
var (
	homeEdge        = namespaceEdge("belongs in")
	destinationEdge = namespaceEdge("deploys to")
)

func namespaceEdge(verb string) func() *registry.Edge {
	return sync.OnceValue(func() *registry.Edge {
		return &registry.Edge{To: kinds.Namespace, Rule: registry.ReferenceRule, Verb: verb, Usage: "namespace"}
	})
}

// NamespaceReferences lists one reference to each namespace that the unit uses, and one for each further line that
// has to be corrected.
func (s *Scope) NamespaceReferences() []*Reference { return Derived(s, findNamespaceUses).references }

type namespaceUses struct {
	references []*Reference
	first      map[namespaceUse]*Reference
	places     map[source.Span]bool
}

type namespaceUse struct {
	edge *registry.Edge
	name string
}

func findNamespaceUses(s *Scope) *namespaceUses {
	uses := &namespaceUses{first: map[namespaceUse]*Reference{}, places: map[source.Span]bool{}}
	if s.unit.Format == object.PulumiState || s.unit.Format == object.TerraformState {
		// What a state holds exists, and so does its namespace.
		return uses
	}
	settled := s.namespacesOfDeployer()
	destination := s.unit.Deployer.Get("spec", "destination", "namespace")
	for _, o := range s.unit.Objects {
		if o.Role != object.Whole {
			continue
		}
		if target := fluxTarget(o); target != nil {
			uses.add(s, destinationEdge(), o, target)
		}
		stated := o.Get("metadata", "namespace")
		switch {
		case o.Namespace == "" || o.NamespaceGuessed || o.NamespaceUnknown || slices.Contains(settled, o.Namespace):
		case o.Namespace == destination.Str():
			uses.add(s, homeEdge(), o, destination)
		case o.Namespace == stated.Str():
			uses.add(s, homeEdge(), o, stated)
		}
	}
	return uses
}

// fluxTarget returns the targetNamespace of a deployer that applies to its own cluster, or nil.
func fluxTarget(o *object.Object) *value.Node {
	if o.GroupKind != kinds.FluxKustomization && o.GroupKind != kinds.HelmRelease || o.Get("spec", "kubeConfig").IsSet() {
		return nil
	}
	if target := o.Get("spec", "targetNamespace"); target.InClear() != "" && IsKnown(target) {
		return target
	}
	return nil
}

// namespacesOfDeployer lists those that the unit's deployer creates, or that are judged where the deployer lies.
func (s *Scope) namespacesOfDeployer() []string {
	deployer := s.unit.Deployer
	if deployer == nil {
		return nil
	}
	names := []string{deployer.Namespace, fluxTarget(deployer).Str()}
	for _, product := range s.productsOf(deployer) {
		if product.GroupKind == kinds.Namespace {
			names = append(names, product.Name)
		}
	}
	return names
}

func (u *namespaceUses) add(s *Scope, edge *registry.Edge, from *object.Object, at *value.Node) {
	use := namespaceUse{edge, at.Str()}
	first := u.first[use]
	if first != nil && (first.Reason != Misspelt || u.places[at.Span()]) {
		return
	}
	ref := &Reference{Edge: edge, From: from, At: at, GroupKind: kinds.Namespace, Name: use.name, name: use.name}
	if first == nil {
		u.first[use] = ref
		s.resolveNamespace(ref)
	} else {
		ref.conclude(first.Evidence)
	}
	u.places[at.Span()] = true
	u.references = append(u.references, ref)
}

// mayShareCluster is more lenient than mayUse, since one Namespace serves variants and parked units alike.
func (s *Scope) mayShareCluster(o *object.Object) bool {
	// What a deployer creates lies in the cluster that it deploys to, which is not always that of its own unit.
	return o.MadeBy != nil || !s.unit.Cluster.Differs(o.Unit.Cluster)
}

func (s *Scope) resolveNamespace(ref *Reference) {
	q := ref.query()
	if ref.resolveTo(s.reachable(ref.From, s.own().exact(q))) {
		return
	}
	if _, exists := inEveryCluster(q); exists || declaredExternal(s.settings.External, ref) {
		ref.conclude(Evidence{Reason: provided})
		return
	}
	deleted := s.reachable(ref.From, s.deleted().exact(q))
	namesakes := pick.Where(s.others.exact(q), s.mayShareCluster)
	if len(deleted) > 0 && deleted[0].Unit.Name == s.unit.Name {
		// The unit had its own Namespace, for which a variant's is no substitute.
		namesakes = pick.Where(namesakes, func(o *object.Object) bool { return o.MadeBy != nil || s.mayUse(o) })
	}
	if ref.resolveTo(namesakes) {
		ref.inOtherUnit = true
		return
	}
	ref.conclude(s.classifyAbsentNamespace(ref, deleted))
}

// classifyAbsentNamespace follows the table of namespaces in docs/references.md.
func (s *Scope) classifyAbsentNamespace(ref *Reference, deleted []*object.Object) Evidence {
	isDefined := func(o *object.Object) bool { return o.Role == object.Whole && s.mayShareCluster(o) }
	if !slices.ContainsFunc(s.others.ofKind(kinds.Namespace), isDefined) {
		return Evidence{Reason: provided}
	}
	// The logical name of a Namespace that Pulumi names itself has a finding of its own.
	isLogicalName := s.unit.Format.IsPulumi() && len(s.own().named(kinds.Namespace, ref.name)) > 0
	if isLogicalName || slices.ContainsFunc(s.others.possible(ref.query()), s.mayShareCluster) {
		return Evidence{Reason: unknown}
	}
	isPartial := func(creator object.PossibleCreator) bool { return creator.Partial }
	switch typo := s.misspeltNamespace(ref); {
	case len(deleted) > 0:
		return Evidence{Reason: Deleted, Candidate: deleted[0]}
	case slices.ContainsFunc(s.unit.PossibleCreators, isPartial):
	case typo != nil:
		return Evidence{Reason: Misspelt, Candidate: typo}
	case ref.Edge == homeEdge() && s.holdsDeployers(ref.name):
		return Evidence{Reason: provided}
	case s.settings.Complete:
		return Evidence{Reason: Complete}
	case ref.Edge == destinationEdge() && s.definesOtherTargets(ref.name) && s.unreadNaming(ref) == nil:
		return Evidence{Reason: Absent}
	}
	return Evidence{Reason: MadeElsewhere}
}

func (s *Scope) misspeltNamespace(ref *Reference) *object.Object {
	mayBeMeant := func(o *object.Object) bool { return ref.mayReach(o) && s.isAppliedBeside(o) }
	names := s.others.spellingsIn(kinds.Namespace, "")
	for _, name := range names.typos.Typos(ref.name) {
		if o := pick.FirstWhere(names.byName[name], mayBeMeant); o != nil && o.Name == name {
			return o
		}
	}
	return nil
}

// holdsDeployers reports whether the namespace seems to be that of Flux or Argo CD, which their installers make.
func (s *Scope) holdsDeployers(namespace string) bool {
	isDeployerKind := func(kind kinds.GroupKind) bool { return len(s.others.spellingsIn(kind, namespace).sorted) > 0 }
	return slices.ContainsFunc([]kinds.GroupKind{kinds.FluxKustomization, kinds.Application, kinds.ApplicationSet}, isDeployerKind)
}

// definesOtherTargets reports whether the input defines every other targetNamespace of the cluster, and at least two.
func (s *Scope) definesOtherTargets(namespace string) bool {
	targets := Derived(s, findFluxTargets)
	return len(targets.defined) >= 2 && len(targets.undefined) == 1 && targets.undefined[namespace]
}

// fluxTargets holds the namespaces that Flux deploys to in a unit's cluster, apart from those that every cluster has.
type fluxTargets struct{ defined, undefined map[string]bool }

func findFluxTargets(s *Scope) fluxTargets {
	targets := fluxTargets{map[string]bool{}, map[string]bool{}}
	for _, o := range slices.Concat(s.others.ofKind(kinds.FluxKustomization), s.others.ofKind(kinds.HelmRelease)) {
		ref := &Reference{GroupKind: kinds.Namespace, name: fluxTarget(o).Str()}
		if ref.name == "" || !s.isAppliedBeside(o) {
			continue
		}
		switch _, exists := inEveryCluster(ref.query()); {
		case exists, declaredExternal(s.settings.External, ref):
		case slices.ContainsFunc(s.others.exact(ref.query()), s.mayShareCluster):
			targets.defined[ref.name] = true
		default:
			targets.undefined[ref.name] = true
		}
	}
	return targets
}
