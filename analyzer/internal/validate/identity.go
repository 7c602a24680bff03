package validate

import (
	"fmt"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// checkIdentity reports an object that lacks its apiVersion or its kind, which no tool can send anywhere.
func (ov *objectValidator) checkIdentity() {
	for _, key := range []string{"apiVersion", "kind"} {
		field := ov.object.Get(key)
		if field.IsUnknown() || field.Str() != "" {
			continue
		}
		fault := rule.Fault{At: ov.object.Root, Target: key, Help: "Add " + key + " at the top of the document."}
		fault.Message = fmt.Sprintf("%s has no %s, so it cannot be applied", ov.object, key)
		switch meant := object.FieldOrTypo(ov.object.Root, key); {
		case meant != nil && meant != field:
			fault.At, fault.OnKey = meant, true
			fault.Help = fmt.Sprintf("Write %q in place of %q.", key, meant.Key())
			if field == nil {
				fault.Fix = correction(meant.Key(), []string{key})
			}
		case ov.isFragmentOnPurpose():
			continue
		case field != nil:
			fault.At = field
			fault.Help = "Give it a value that is text."
		case ov.object.Unit.Format == object.Helm:
			fault.Help += " If it is there, an action that ends in -}} may have joined it to a comment."
		}
		fault.Missing = fault.At == ov.object.Root
		ov.report(InvalidField, fault)
		return
	}
}
