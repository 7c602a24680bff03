package validate

import (
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/standing"
)

// condition marks an error that holds only beside another field's value, which may be a default for want of the real one.
var condition = lazy.Regexp(
	`(?i)\b(when|unless|if|only|requires?|without|for .* services|must match|must be spec\.|must be (equal|less|greater) .*[a-z]$)`,
)

// isWrong reports whether an error lies in a value that is there, so that nothing which is added later can mend it.
// Any other error is of something missing.
func (r *refusal) isWrong() bool {
	switch {
	case r.isUnset(), r.scope != nil, r.isAlternatives():
		return false
	case r.Type == field.ErrorTypeRequired, r.Type == field.ErrorTypeNotFound, r.Type == field.ErrorTypeForbidden:
		return false
	case r.Type == field.ErrorTypeTooLong, r.Type == field.ErrorTypeTooMany, r.onKey:
		return true
	case !r.isOnScalar():
		return false
	}
	return r.isLocal() || strings.Contains(r.Detail, " limit of ") || !condition().MatchString(r.Detail)
}

// isMissing is the narrower question, for an object that may well be whole: the error is of a field or an entry that is not there.
func (r *refusal) isMissing() bool {
	lacksEntry := r.Type == field.ErrorTypeRequired || r.Type == field.ErrorTypeNotFound
	return r.isUnset() || lacksEntry || r.scope != nil || r.isAlternatives() || r.isSelectorMismatch()
}

// isFragmentOnPurpose reports whether the object is applied as a fragment, so that what it lacks is not even a note.
func (ov *objectValidator) isFragmentOnPurpose() bool {
	unit := ov.object.Unit
	return ov.object.Role == object.Fragment && (unit.Built || !unit.IsParked() || unit.Standing.Reason == standing.Patch)
}

// capitalWord is a name with a word such as NAMESPACE or TIMESTAMP, which is too long for an abbreviation.
var capitalWord = lazy.Regexp(`^([a-z0-9.-]+[-.])?[A-Z]{6,}([-.][a-z0-9.-]+)?$`)

// mayBeFilledInByHand reports whether a name is refused for a word in capitals, in a plain file that nothing is known to apply.
func (ov *objectValidator) mayBeFilledInByHand(r *refusal) bool {
	unit := ov.object.Unit
	isLoose := unit != nil && !unit.Built && unit.Standing.Level != object.Deployed && unit.Appliers[ov.object.Span().File()] == ""
	return isLoose && strings.Contains(r.Detail, "lowercase RFC 1123") && capitalWord().MatchString(r.node.Str())
}
