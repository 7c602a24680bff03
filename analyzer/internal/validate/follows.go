package validate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// follows reports whether an error would go away once the other is fixed.
func (ov *objectValidator) follows(r, other *refusal) bool {
	required := other.Type == field.ErrorTypeRequired
	switch {
	case r.isAlternatives():
		return r.at.holds(other.at) && !other.isAlternatives() && !other.absent
	case other.isAlternatives():
		return r.absent && slices.Equal(r.at.parent(), other.at)
	case r.isOnCopyOf(other):
		return true
	case ov.isCustom():
		return r.scope != nil && other.isOnScalar() && other.scope == nil && slices.Equal(*r.scope, other.at.parent()) && r.mentions(other.at)
	case r.at.passes("storedVersions"):
		return !other.at.passes("storedVersions")
	case r.absent && other.absent:
		return required && r.Type != field.ErrorTypeRequired && (slices.Equal(r.gap, other.gap) || ov.linked(other.at, r))
	case len(other.at) > len(r.at) && r.at.holds(other.at):
		return r.Type == field.ErrorTypeInvalid && (r.at.passes("selector") || r.mentions(other.at) || r.isSelectorMismatch())
	case r.Type == field.ErrorTypeNotFound:
		// The server forgets a volume that has a fault.
		return ov.declaresVolume(r) || other.at.name() == "name" && ov.linked(other.at, r)
	case r.isLocal():
		return false
	case other.isLocal() && slices.Equal(neighbourhood(r.at), neighbourhood(other.at)) && r.mentions(other.at):
		return true
	}
	return (other.isLocal() || required || other.at.name() == "selector") && r.Type != field.ErrorTypeRequired && ov.linked(other.at, r)
}

// isOnCopyOf is for a default that the server made from a faulty value: a targetPort from its
// port, a name from generateName, a Job's labels from its name.
func (r *refusal) isOnCopyOf(other *refusal) bool {
	if r.absent && r.isOnQuantity() {
		// A request defaults to its limit, and a LimitRange's defaults to its bounds.
		return other.isOnScalar() && other.at.name() == r.at.name() && slices.Equal(r.at.parent().parent(), other.at.parent().parent())
	}
	if r.isOnScalar() || r.onKey || r.Type == field.ErrorTypeRequired || r.scope != nil || r.badText() == "" {
		return false
	}
	sibling := r.absent && slices.Equal(r.at.parent(), other.at.parent())
	if other.Type == field.ErrorTypeRequired || other.absent {
		// Of a port and a targetPort that are both absent, the port is the one to set.
		return sibling && (other.Type == field.ErrorTypeRequired || other.at.name() == "port")
	}
	return other.isOnScalar() && (sibling || other.badText() != "" && strings.HasPrefix(r.badText(), other.badText()))
}

func (r *refusal) isOnQuantity() bool {
	_, is := r.BadValue.(resource.Quantity)
	return is
}

func (r *refusal) mentions(other path) bool {
	return strings.Contains(strings.ToLower(r.Detail), strings.ToLower(other.name()))
}
