package graph

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// resolveLocally looks for the target in the unit itself. If the target is absent, it sets Reason to notInUnit.
func (s *Scope) resolveLocally(ref *Reference) {
	if ref.isSymbolic() {
		s.resolveSymbolic(ref)
		return
	}
	if ref.Selector != nil {
		s.resolveSelector(ref)
		return
	}
	if !IsKnown(ref.At) && (ref.name == "" || value.HasPlaceholder(ref.name) || value.HasFillInMarker(ref.name)) {
		ref.conclude(Evidence{Reason: unknown})
		return
	}
	if ref.misnamed != nil {
		ref.conclude(*ref.misnamed)
		return
	}
	if ref.resolveTo(s.reachable(ref.From, s.own().exact(ref.query()))) {
		return
	}
	existing, exists := inEveryCluster(ref.query())
	switch {
	case exists && registry.IsShared(ref.GroupKind) && ref.resolveTo(s.nearest(ref.From, s.others.exact(ref.query()))):
		// The input has its own copy of what an installer makes.
		ref.inOtherUnit = true
	case existing != nil:
		ref.resolveTo([]*object.Object{existing})
	case exists, declaredExternal(s.settings.External, ref):
		ref.conclude(Evidence{Reason: provided})
	case ref.namespaceUnknown:
		ref.conclude(Evidence{Reason: unknown})
	default:
		ref.concludePossible(pick.FirstWhere(s.own().possible(ref.query()), ref.mayReach))
	}
}

func (s *Scope) resolveSelector(ref *Reference) {
	q := ref.query()
	matches := s.reachable(ref.From, s.own().exact(q))
	var possible, unlikely *object.Object
	for _, o := range s.reachable(ref.From, s.own().possible(q)) {
		// A product whose labels are known to fit is only possible because its namespace is not known.
		hasLabels := s.own().selectable(ref.GroupKind).match(o, ref.Selector.requirements) == Yes
		if o.MadeBy != nil && !hasLabels && namesAnotherApplication(ref.Selector, o) {
			unlikely = o
		} else if !s.patchesUnselected(o, ref) {
			possible = o
			break
		}
	}
	ref.Open = possible != nil || ref.Selector.Unknown || ref.namespaceUnknown || s.mayLackSelected(ref)
	ref.MayScrapeOthers = !ref.Open && s.mayScrapeOthers(ref, matches)
	ref.Open = ref.Open || ref.MayScrapeOthers
	// A policy or budget for a whole namespace is of use even while the input puts no pod there.
	coversNamespace := ref.Selector.SelectsAll() && ref.Edge.Rule == registry.SelectorRule
	switch {
	case ref.Selector.Unknown:
		// What the known requirements match may be in use, so it is no near miss for other references.
		ref.possibleTargets = matches
		ref.conclude(Evidence{Reason: unknown})
	case ref.resolveTo(matches):
	case coversNamespace, selectsExisting(q), declaredExternal(s.settings.External, ref):
		ref.conclude(Evidence{Reason: provided})
	case ref.namespaceUnknown:
		ref.conclude(Evidence{Reason: unknown})
	default:
		ref.unlikelyProduct = unlikely
		ref.concludePossible(possible)
	}
}

// mayScrapeOthers reports whether a monitor may be meant for more than what it matches here: none of that has its
// name, and it looks at all namespaces or something unseen makes objects in its own.
func (s *Scope) mayScrapeOthers(ref *Reference, matches []*object.Object) bool {
	if ref.Edge.Rule != registry.MonitorRule || len(matches) == 0 {
		return false
	}
	names := slices.Collect(stems(ref.From.Name))
	isItsOwn := func(o *object.Object) bool { return slices.Contains(names, strings.TrimSuffix(o.Name, "-metrics")) }
	return (slices.Contains(ref.namespaces(), anyNamespace) || s.possibleCreator(ref) != nil) && !slices.ContainsFunc(matches, isItsOwn)
}

// mayLackSelected reports whether a template of the build that was not rendered may make more of what a selector
// selects, with ports of its own. One that states no kind leaves it to a helper.
func (s *Scope) mayLackSelected(ref *Reference) bool {
	sign := "containerPort"
	if ref.GroupKind == kinds.Service {
		sign = "kind: Service"
	}
	return s.unit.Built && slices.ContainsFunc(s.unit.Unread, func(unread object.Unread) bool {
		return strings.Contains(unread.Text, sign) || !strings.Contains(unread.Text, "kind:")
	})
}

// patchesUnselected reports whether o is a fragment that adds no label to an object of the unit which is not selected.
func (s *Scope) patchesUnselected(o *object.Object, ref *Reference) bool {
	labels := s.own().selectable(ref.GroupKind)
	if o.Role != object.Fragment || labels.labels(o).IsSet() {
		return false
	}
	searched := ref.query().searches(o.Namespace)
	return slices.ContainsFunc(s.own().byKey[o.Key()], func(whole *object.Object) bool {
		_, indexed := labels.labelsOf(whole)
		selected := indexed && searched && ref.mayReach(whole) && labels.match(whole, ref.Selector.requirements) == Yes
		return whole.Role == object.Whole && !selected
	})
}

// namesAnotherApplication reports whether a selector asks for an application whose name is unlike that of a product.
func namesAnotherApplication(selector *Selector, product *object.Object) bool {
	description := strings.ToLower(product.MadeBy.Kind) + " " + product.Name
	describes := func(word string) bool { return strings.Contains(description, word) }
	return slices.ContainsFunc(selector.requirements, func(wanted requirement) bool {
		return wanted.isPair() && slices.Contains(nameLabels, wanted.key) &&
			!slices.ContainsFunc(nearmiss.Words(wanted.values[0]), describes)
	})
}

func (r *Reference) namespaces() []string { return r.query().namespaces() }

// mayReach is false for an object that goes to another cluster than the referrer does.
func (r *Reference) mayReach(o *object.Object) bool {
	return r.From.Cluster.Relate(o.Cluster) <= object.UndecidedCluster
}

// resolveTo gives the reference its targets, and reports whether there are any.
func (r *Reference) resolveTo(targets []*object.Object) bool {
	if len(targets) == 0 {
		return false
	}
	r.Targets = targets
	r.Evidence = Evidence{}
	r.Status = External
	if slices.ContainsFunc(targets, func(o *object.Object) bool { return o.Role == object.Whole }) {
		r.Status = Resolved
	}
	return true
}

// concludePossible records an object that may be the target. If it is nil, the target is not in the unit.
func (r *Reference) concludePossible(possible *object.Object) {
	switch {
	case possible == nil:
		r.conclude(Evidence{Reason: notInUnit})
	case possible.MadeBy != nil:
		r.conclude(Evidence{Reason: provided, Candidate: possible})
	default:
		r.conclude(Evidence{Reason: unknown, Candidate: possible})
	}
}
