package object

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
)

// scope is what a CRD's spec.scope says of its kind.
type scope uint8

const (
	unstatedScope scope = iota
	namespaceScope
	clusterScope
	// disputedScope means that several CRDs of one kind disagree.
	disputedScope
)

type scopes map[kinds.GroupKind]scope

func (s scopes) add(objects []*Object) {
	for _, o := range objects {
		kind, usable := o.Defines()
		if !usable || kind.BuiltIn() {
			continue
		}
		var stated scope
		switch o.Get("spec", "scope").Str() {
		case "Namespaced":
			stated = namespaceScope
		case "Cluster":
			stated = clusterScope
		default:
			continue
		}
		if earlier := s[kind]; earlier != unstatedScope && earlier != stated {
			stated = disputedScope
		}
		s[kind] = stated
	}
}

// WithCRDScopes returns the units with the scope that its CRD states for each custom resource. A reader cannot know
// that, since the CRD may be in a unit that is read later. The unit's own CRD counts first, then one of the given CRDs,
// and then those of other units if they agree.
//
// No unit is changed: one that has an object to correct is replaced by a copy. Pulumi's and Terraform's units are left
// as they are, since their resources and providers point to their objects.
func WithCRDScopes(units []*Unit, givenCRDs []*Object) []*Unit {
	given, anywhere := scopes{}, scopes{}
	given.add(givenCRDs)
	for _, unit := range units {
		anywhere.add(unit.Objects)
	}
	if len(given)+len(anywhere) == 0 {
		return units
	}
	corrected := slices.Clone(units)
	for i, unit := range units {
		own := scopes{}
		own.add(unit.Objects)
		isWrong := func(o *Object) bool {
			for _, source := range []scopes{own, given, anywhere} {
				if stated := source[o.GroupKind]; stated != unstatedScope {
					return stated != disputedScope && o.Namespaced() != (stated == namespaceScope)
				}
			}
			return false
		}
		if len(unit.Resources) == 0 && slices.ContainsFunc(unit.Objects, isWrong) {
			corrected[i] = unit.withOtherScope(isWrong)
		}
	}
	return corrected
}

// withOtherScope copies the unit, and gives the other scope to each object whose own is wrong.
func (u *Unit) withOtherScope(isWrong func(*Object) bool) *Unit {
	unit := u.Clone()
	for _, o := range unit.Objects {
		if isWrong(o) {
			o.switchScope()
		}
	}
	return unit
}

func (o *Object) switchScope() {
	if o.Namespaced() {
		o.scope = clusterScope
		o.Namespace = ""
		o.NamespaceGuessed = false
		o.NamespaceUnknown = false
		return
	}
	o.scope = namespaceScope
	o.Namespace, o.NamespaceUnknown = identity(o.Get("metadata", "namespace"))
	if o.offered != nil {
		o.SetNamespace(o.offered.namespace, o.offered.guessed)
	}
}

// offer is the namespace that a reader would have given an object, had it taken its kind to be namespaced.
type offer struct {
	namespace string
	guessed   bool
}
