package providers

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

var stateIntegrity = &rule.Rule{
	ID: "state-integrity", Severity: finding.Error,
	Summary: "A state with a missing parent or dependency, a duplicate, or a wrong order.",
	Check:   checkStateIntegrity,
}

func checkStateIntegrity(pass *rule.Pass) {
	records := pass.Unit.Stack.Records
	position := make(map[string]int, len(records))
	for i, record := range slices.Backward(records) {
		position[record.Resource.Address] = i
	}
	live := make(map[string]*object.Resource, len(records))
	for i, record := range records {
		resource := record.Resource
		fault := rule.Fault{Resource: resource, At: resource.At}
		switch first := live[record.Identity]; {
		case record.Identity == "":
			fault.Message = describe(pass.Unit.Format, resource) + ` lacks its "urn" or its "type"`
			reportDamage(pass, fault, "restore the field from an earlier export")
		case record.Retired:
		case first != nil:
			fault.Message = describe(pass.Unit.Format, resource) + " is in the state twice"
			fault.Related = []source.Related{{Message: "the first entry", At: first.At.Span()}}
			reportDamage(pass, fault, "remove the entry that is out of date")
		default:
			live[record.Identity] = resource
		}
		if record.StrayID != nil {
			message := describe(pass.Unit.Format, resource) + " is a component, which cannot have an id"
			reportDamage(pass, rule.Fault{Resource: resource, At: record.StrayID, Message: message}, `remove the id or set "custom" to true`)
		}
		checkLinks(pass, i, position)
	}
}

func checkLinks(pass *rule.Pass, index int, position map[string]int) {
	record := pass.Unit.Stack.Records[index]
	reported := map[string]bool{}
	for _, link := range record.Links {
		at, exists := position[link.To]
		// The rule missing-provider reports an absent provider.
		if exists && at < index || !exists && link.To == record.Resource.Provider || reported[link.To] {
			continue
		}
		reported[link.To] = true
		problem := "is not in the state"
		if exists {
			problem = "does not come before it in the state"
		}
		message := fmt.Sprintf(
			"%s %s %s, which %s",
			describe(pass.Unit.Format, record.Resource), link.Relation, shortURN(link.To), problem,
		)
		pass.Report(rule.Fault{
			Resource: record.Resource, At: link.At, Target: link.To, Message: message + ", so Pulumi refuses every update",
			Help: "Run `pulumi state repair`, which sorts the resources and drops references to absent ones.",
		})
	}
}

// shortURN returns a URN without its stack and project.
func shortURN(urn string) string {
	parts := strings.SplitN(urn, "::", 3)
	return parts[len(parts)-1]
}

func reportDamage(pass *rule.Pass, fault rule.Fault, edit string) {
	if pass.Unit.Format.IsPulumi() {
		fault.Message += ", so Pulumi refuses every update"
		fault.Help = fmt.Sprintf(
			"Run `pulumi stack export --disable-integrity-checking --file stack.json`, %s, "+
				"then run `pulumi stack import --file stack.json`.",
			edit,
		)
	} else {
		fault.Message += ", so the whole state is refused"
		fault.Help = fmt.Sprintf("In a copy of the state, %s and raise the serial, then run `terraform state push` on it.", edit)
	}
	pass.Report(fault)
}
