package providers

import (
	"fmt"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

var pendingOperation = &rule.Rule{
	ID: "pending-operation", Severity: finding.Warning,
	Summary: "What an interrupted or failed update left behind.",
	Check:   checkPendingOperation,
}

func checkPendingOperation(pass *rule.Pass) {
	for _, leftover := range pass.Unit.Stack.Leftovers {
		fault := leftoverFault(leftover, describe(pass.Unit.Format, leftover.Resource))
		if pass.Unit.Format == object.TerraformPlan {
			fault.Severity = finding.Note
			fault.Help = "Applying this plan repairs it."
		}
		pass.Report(fault)
	}
}

func leftoverFault(leftover object.Leftover, name string) rule.Fault {
	fault := rule.Fault{Resource: leftover.Resource, At: leftover.At}
	switch leftover.Kind {
	case object.Interrupted:
		operation := leftover.At.Str()
		fault.Message = fmt.Sprintf("an update was interrupted while %s %s, so the state may not match what exists", operation, name)
		fault.Help = "Run `pulumi refresh`."
		if operation == "creating" {
			fault.Help = "See whether it was created. If so, run `pulumi refresh --import-pending-creates " +
				"URN --import-pending-creates ID`; if not, `pulumi refresh --clear-pending-creates`."
		}
	case object.NeverReady:
		// The errors themselves can hold values, so they are not quoted.
		fault.Message = name + " was created but never became ready"
		fault.Help = "Read its initErrors in the state, remove the cause, and run `pulumi up` again."
		fault.OnKey = true
		fault.Target = "initErrors"
	case object.AwaitingDeletion:
		fault.Message = name + " was replaced, but the old one has not been deleted"
		fault.Help = "Run `pulumi up`, which finishes the deletion."
	case object.AwaitingReplacement:
		fault.Message = name + " was deleted for a replacement that was never made"
		fault.Help = "Run `pulumi up`, which creates it again."
	case object.Tainted:
		fault.Message = name + " is tainted, so the next apply destroys and recreates it"
		fault.Help = fmt.Sprintf(
			"Remove what made it fail and apply again. If it is sound after all, run `terraform untaint '%s'`.",
			name,
		)
	case object.Deposed:
		fault.Message = name + " was replaced, but the old object has not been destroyed"
		fault.Help = "Run `terraform apply`, which destroys the deposed object."
	}
	return fault
}
