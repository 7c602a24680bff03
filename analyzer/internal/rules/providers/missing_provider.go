package providers

import (
	"fmt"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

var missingProvider = &rule.Rule{
	ID: "missing-provider", Severity: finding.Error,
	Summary: "A resource whose provider is not in the stack, state or configuration.",
	Check:   checkMissingProvider,
}

func checkMissingProvider(pass *rule.Pass) {
	reported := map[string]bool{}
	for _, use := range pass.Unit.Stack.Uses {
		if use.Lack == object.NoLack {
			continue
		}
		if key := repairOf(use); !reported[key] {
			reported[key] = true
			message, help := explainLack(pass.Unit, use)
			pass.Report(rule.Fault{Resource: use.User, At: use.At, Target: use.Name, Message: message, Help: help})
		}
	}
}

// repairOf returns a key that is equal for the uses that one change repairs.
// A state loses a provider once, but a mistake in code is made in each place.
func repairOf(use object.Use) string {
	switch use.Lack {
	case object.NotInStack, object.OtherID, object.Unreadable:
		return use.At.Text()
	case object.Removed:
		return use.Name
	}
	return use.At.Span().String() + use.Name
}

func explainLack(unit *object.Unit, use object.Use) (message, help string) {
	const reimport = "Run `pulumi stack export --file stack.json`, %s, then run `pulumi stack import --file stack.json`."
	user := describe(unit.Format, use.User)
	switch use.Lack {
	case object.NotInStack:
		help = fmt.Sprintf(reimport, "restore the provider from an earlier export or point its resources at another")
		if unit.Format == object.PulumiPlan {
			help = "Write the plan again with `pulumi preview --save-plan`."
		}
		return fmt.Sprintf("%s uses provider %q, which is not in the stack, so Pulumi refuses every update", user, use.Name), help
	case object.OtherID:
		return fmt.Sprintf(
				"%s uses provider %q under an id that it no longer has, so Pulumi refuses every update",
				user,
				use.Name,
			),
			fmt.Sprintf(reimport, "put the provider's present id after the last :: of each reference")
	case object.Unreadable:
		return fmt.Sprintf(
				"the provider of %s is not a provider's URN followed by :: and its id, so Pulumi refuses every update",
				user,
			),
			fmt.Sprintf(reimport, "correct the reference")
	case object.NotPassed:
		return fmt.Sprintf("%s needs the provider %s, which this call does not pass", user, use.Name),
			fmt.Sprintf("Add %s to the call's providers = { ... }: a module never inherits an alias.", use.Name)
	case object.Removed:
		return fmt.Sprintf(
				"%s is still in the state and needs provider %s to be destroyed, but that block is gone",
				user,
				use.Name,
			),
			fmt.Sprintf(
				"Put the provider block back until the resource is destroyed, or forget it with `terraform state rm '%s'`.",
				use.User.Address,
			)
	case object.Unnamed:
		return user + " names no provider, so the state cannot be loaded",
			`Restore its "provider" from a backup of the state, then run ` + "`terraform state push`."
	}
	help = "Add a provider block with that alias, or list it in the module's configuration_aliases and pass it in."
	var declared []string
	for _, provider := range unit.Stack.Providers {
		if provider.Name != use.Name && !provider.Default {
			declared = append(declared, provider.Name)
		}
	}
	if nearest, found := nearmiss.Nearest(use.Name, declared); found {
		help = fmt.Sprintf("Did you mean %s? %s", nearest, help)
	}
	return fmt.Sprintf("%s uses provider %s, which this module does not have", user, use.Name), help
}
