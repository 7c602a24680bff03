package graph

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
	"github.com/klint-dev/klint/analyzer/internal/value"
	"github.com/klint-dev/klint/analyzer/internal/world"
)

// A symbol stands for a Terraform variable without a value. Within its unit it equals itself, so a reference that is
// made of symbols resolves as a literal one does. Compared with anything else it is undecided.

// isSymbolic reports whether the reference has symbols, and nothing else of it is unknown.
func (r *Reference) isSymbolic() bool {
	inSymbol := value.IsSymbolic(r.Namespace)
	switch {
	case r.namespaceUnknown && !inSymbol:
		return false
	case r.Selector != nil:
		return !r.Selector.Unknown && (inSymbol || slices.ContainsFunc(r.Selector.requirements, requirement.isSymbolic))
	}
	return !r.At.IsSecret() && (value.IsSymbolic(r.name) || inSymbol && IsKnown(r.At))
}

func (r requirement) isSymbolic() bool { return slices.ContainsFunc(r.values, value.HasSymbol) }

// resolveSymbolic takes the place of resolveLocally.
func (s *Scope) resolveSymbolic(ref *Reference) {
	matches := s.reachable(ref.From, s.own().exact(ref.query()))
	possible := pick.FirstWhere(s.own().comparedWith(ref), func(o *object.Object) bool {
		return ref.mayReach(o) && ref.mayLeadTo(o, s.own()) && !slices.Contains(matches, o)
	})
	ref.Open = ref.Selector != nil && possible != nil
	if ref.resolveTo(matches) {
		return
	}
	_, exists := inEveryCluster(ref.query())
	if exists || declaredExternal(s.settings.External, ref) || ref.Selector != nil && ref.Selector.SelectsAll() {
		ref.conclude(Evidence{Reason: provided})
		return
	}
	ref.concludePossible(possible)
}

// classifySymbolic takes the place of classifyAbsence. Only a near miss proves a fault, unless nothing at all
// could be or make the target.
func (s *Scope) classifySymbolic(ref *Reference) Evidence {
	if miss := s.nearMiss(ref); miss.Reason != found {
		return miss
	}
	elsewhere := s.others.candidates(ref.query())
	if ref.Selector == nil {
		elsewhere = s.others.objects(world.Kind(ref.GroupKind))
	}
	mayBeTarget := func(o *object.Object) bool {
		return s.mayUse(o) && (value.HasSymbol(o.Name+o.Namespace) || ref.mayLeadTo(o, elsewhere))
	}
	if o := pick.FirstWhere(elsewhere.comparedWith(ref), mayBeTarget); o != nil {
		return Evidence{Reason: unknown, Candidate: o}
	}
	// A name that is only a variable is how a module asks for an object of its caller.
	if value.IsPlaceholder(ref.name) || ref.Selector != nil && s.selfLabelled(ref) != nil {
		return Evidence{Reason: unknown}
	}
	switch creators := PossibleCreatorsOf(s.unit); {
	case !ref.expectedInInput():
		return Evidence{Reason: MadeElsewhere}
	case len(creators) > 0:
		return Evidence{Reason: MayBeCreated, Creator: &creators[0]}
	case len(s.unit.Unread) > 0 || !s.own().contents()[ref.Namespace].pods:
		return Evidence{Reason: unknown}
	}
	return Evidence{Reason: Absent}
}

// comparedWith lists all objects that a reference of this sort could lead to.
func (x *index) comparedWith(ref *Reference) []*object.Object {
	if ref.Selector != nil {
		return x.selectable(ref.GroupKind).all
	}
	return x.byKind[ref.GroupKind]
}

// mayLeadTo reports whether some values of the variables make an object of the index a target.
func (r *Reference) mayLeadTo(o *object.Object, x *index) bool {
	inNamespace := func(namespace string) bool {
		return namespace == anyNamespace || o.NamespaceGuessed || mayEqual(namespace, o.Namespace, o.NamespaceUnknown)
	}
	switch {
	case !slices.ContainsFunc(r.namespaces(), inNamespace):
		return false
	case r.Selector != nil:
		return x.selectable(r.GroupKind).match(o, r.Selector.requirements) != No
	}
	return mayEqual(r.name, o.Name, o.NameUnknown)
}

// mayEqual compares a literal or symbolic text with another, which may be unknown in any way.
func mayEqual(text, other string, otherUnknown bool) bool {
	return otherUnknown && !value.IsSymbolic(other) || value.MayEqual(text, other)
}

// matchSymbols compares a label with the values of a requirement, where either has symbols.
func (r requirement) matchSymbols(label *value.Node) Match {
	mayBe := func(text string) bool { return mayEqual(text, label.Text(), !IsKnown(label)) }
	switch {
	case slices.Contains(r.values, label.Text()):
		return yesIf(r.operator == "In")
	case slices.ContainsFunc(r.values, mayBe):
		return Maybe
	}
	return yesIf(r.operator != "In")
}
