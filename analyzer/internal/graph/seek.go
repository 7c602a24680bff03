package graph

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// seek looks for the target in the unit itself. It leaves Reason at sought if the target is absent.
func (s *Scope) seek(ref *Reference) {
	if ref.Selector != nil {
		s.seekSelected(ref)
		return
	}
	if !known(ref.At) && (ref.name == "" || value.HasPlaceholder(ref.name) || value.IsBlank(ref.name)) {
		ref.conclude(Evidence{Reason: unknown})
		return
	}
	if ref.take(s.reachable(ref.From, s.own().byKey[ref.Key()])) {
		return
	}
	builtIn, isBuiltIn := inEveryCluster(ref.Key())
	switch {
	case builtIn != nil:
		ref.take([]*object.Object{builtIn})
	case isBuiltIn, declaredExternal(s.graph.settings.External, ref):
		ref.conclude(Evidence{Reason: provided})
	case ref.namespaceUnknown:
		ref.conclude(Evidence{Reason: unknown})
	default:
		ref.concludeVague(s.own().perhapsNamed(ref, ref.mayReach))
	}
}

func (s *Scope) seekSelected(ref *Reference) {
	labels, _ := s.own().labelled(ref.GroupKind)
	matches := s.reachable(ref.From, labels().matching(ref.namespaces(), ref.Selector.requirements))
	var unlikely *object.Object
	vague := firstWhere(labels().perhapsMatching(ref.namespaces(), ref.Selector.requirements), func(o *object.Object) bool {
		if ref.mayReach(o) && o.MadeBy != nil && namesAnotherApplication(ref.Selector, o) {
			unlikely = o
			return false
		}
		return ref.mayReach(o) && !s.patchesAnother(o, labels(), ref)
	})
	ref.Open = vague != nil || ref.Selector.Unknown || ref.namespaceUnknown
	switch {
	case ref.Selector.Unknown:
		// What the known requirements match may be in use, so is no near miss for others.
		ref.mayUse = matches
		ref.conclude(Evidence{Reason: unknown})
	case ref.take(matches):
	case ref.Selector.SelectsAll() && ref.Edge.Rule == selectorRule, selectsAPIServer(ref), declaredExternal(s.graph.settings.External, ref):
		ref.conclude(Evidence{Reason: provided})
	case ref.namespaceUnknown:
		ref.conclude(Evidence{Reason: unknown})
	default:
		ref.unlikelyProduct = unlikely
		ref.concludeVague(vague)
	}
}

// patchesAnother reports whether o is a fragment that adds no label to an object of the unit which is not selected.
func (s *Scope) patchesAnother(o *object.Object, labels *labelIndex, ref *Reference) bool {
	if o.Role != object.Fragment || labels.labels(o).IsSet() {
		return false
	}
	searched := slices.Contains(ref.namespaces(), o.Namespace) || slices.Contains(ref.namespaces(), anyNamespace)
	return slices.ContainsFunc(s.own().byKey[o.Key()], func(whole *object.Object) bool {
		_, indexed := labels.labelsOf(whole)
		selected := indexed && searched && ref.mayReach(whole) && labels.match(whole, ref.Selector.requirements) == Yes
		return whole.Role == object.Whole && !selected
	})
}

// namesAnotherApplication reports whether a selector asks for an application whose name is unlike that of a product.
func namesAnotherApplication(selector *Selector, product *object.Object) bool {
	return slices.ContainsFunc(selector.requirements, func(wanted requirement) bool {
		if !wanted.isPair() || !slices.Contains(nameLabels, wanted.key) {
			return false
		}
		known := strings.ToLower(product.MadeBy.Kind) + " " + product.Name
		return !slices.ContainsFunc(nearmiss.Words(wanted.values[0]), func(word string) bool { return strings.Contains(known, word) })
	})
}

func (r *Reference) namespaces() []string {
	if r.Selector != nil && r.Selector.namespaces != nil {
		return r.Selector.namespaces
	}
	return []string{r.Namespace}
}

func (r *Reference) mayReach(o *object.Object) bool {
	return r.From.Cluster.Relate(o.Cluster) <= object.UndecidedCluster
}

// take resolves the reference to the targets, if there are any.
func (r *Reference) take(targets []*object.Object) bool {
	if len(targets) == 0 {
		return false
	}
	r.Targets, r.Status, r.Evidence = targets, External, Evidence{}
	if slices.ContainsFunc(targets, func(o *object.Object) bool { return o.Role == object.Whole }) {
		r.Status = Resolved
	}
	return true
}

// concludeVague records that the target may be an object of which too little is known, or else that it is still sought.
func (r *Reference) concludeVague(vague *object.Object) {
	switch {
	case vague == nil:
		r.conclude(Evidence{Reason: sought})
	case vague.MadeBy != nil:
		r.conclude(Evidence{Reason: provided, Candidate: vague})
	default:
		r.conclude(Evidence{Reason: unknown, Candidate: vague})
	}
}

// perhapsNamed returns an object whose unknown name or namespace may turn out to be the one sought.
func (x *index) perhapsNamed(ref *Reference, accept func(*object.Object) bool) *object.Object {
	inNamespace := func(o *object.Object) bool {
		return o.Namespace == ref.Namespace || o.NamespaceUnknown && value.MayBecome(o.Namespace, ref.Namespace)
	}
	for _, o := range x.inUnknownNamespace(x.named(ref.GroupKind, ref.name)) {
		if o.Name == ref.name && inNamespace(o) && accept(o) {
			return o
		}
	}
	for _, o := range x.unnamed[ref.GroupKind] {
		if (inNamespace(o) || o.NamespaceGuessed != ref.namespaceGuessed) && value.MayBecome(o.Name, ref.name) && accept(o) {
			return o
		}
	}
	return nil
}

func (x *index) inUnknownNamespace(objects []*object.Object) []*object.Object {
	return x.unplaced.Get(objects, struct{}{}, func() []*object.Object {
		return where(objects, func(o *object.Object) bool { return o.NamespaceUnknown })
	})
}
