package providers

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

var previewFailed = &rule.Rule{
	ID: "preview-failed", Severity: finding.Error,
	Summary: "A Pulumi preview or a Terraform plan that ended in an error, so that it shows only a part.",
	Check: func(pass *rule.Pass) {
		failure := pass.Unit.Stack.Failure
		if failure == nil {
			return
		}
		fault := rule.Fault{
			At:      failure.At,
			Message: "this plan ended in an error, so it lacks what failed and cannot be applied",
			Help:    "Mend the error that `terraform plan` printed, and plan again. The saved plan does not record it.",
		}
		if pass.Unit.Format.IsPulumi() {
			fault.Message = "this preview ended in an error" + failedAt(failure.Resources) + ", so it shows only a part of the update"
			fault.Help = "Run `pulumi preview` to read the error, and mend it. klint does not quote it, as it can hold secrets."
		}
		pass.Report(fault)
	},
}

func failedAt(resources []string) string {
	const most = 3
	var names []string
	for _, name := range slices.Compact(slices.Sorted(slices.Values(resources))) {
		names = append(names, strconv.Quote(name))
	}
	switch {
	case len(names) == 0:
		return ""
	case len(names) > most:
		return fmt.Sprintf(" at %s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return " at " + strings.Join(names, ", ")
}
