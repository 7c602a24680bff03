package providers

import (
	"cmp"
	"fmt"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

var stringifiedOutput = &rule.Rule{
	ID: "stringified-output", Severity: finding.Error,
	Summary: "A Pulumi Output that was turned into its warning text.",
	Check: func(pass *rule.Pass) {
		for _, input := range pass.Unit.Stack.Stringified {
			resource := input.Resource
			field := cmp.Or(resource.Inputs.PathTo(input.At).Exact, resource.Outputs.PathTo(input.At).Exact, "a value")
			fault := rule.Fault{
				Resource: resource, At: input.At,
				Message: fmt.Sprintf("%s of %s holds Pulumi's warning about an Output in place of the Output's value",
					field, describe(pass.Unit.Format, resource)),
				Help: "Build the text once the value is known: with apply, pulumi.interpolate`...` or pulumi.jsonStringify " +
					"in TypeScript, or with Output.format or Output.json_dumps in Python.",
			}
			if resource.Object != nil && resource.Object.Root.PathTo(input.At).Exact != "" {
				fault.Object = resource.Object
			}
			pass.Report(fault)
		}
	},
}
