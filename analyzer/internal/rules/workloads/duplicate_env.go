package workloads

import (
	"fmt"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var duplicateEnv = rule.Rule{
	ID: "duplicate-env", Severity: finding.Error,
	Summary: "One variable twice in a container.",
	Check: func(pass *rule.Pass) {
		earlier := map[string]*value.Node{}
		for o := range pass.Objects() {
			for container := range object.Containers(o.PodSpec()) {
				clear(earlier)
				for variable := range container.Get("env").Items() {
					name := variable.Get("name").Str()
					if first := earlier[name]; first != nil && name != "" {
						reportVariable(pass, o, container, first, variable)
					}
					earlier[name] = variable
				}
			}
		}
	},
}

func reportVariable(pass *rule.Pass, o *object.Object, container, first, second *value.Node) {
	name := second.Get("name")
	fault := rule.Fault{
		Object:  o,
		At:      name,
		Message: fmt.Sprintf("container %q of %s sets %s twice", container.Get("name"), o, name),
		Help:    "Keep one of the two entries.",
		Related: []source.Related{{Message: "the earlier entry", At: first.Get("name").Span()}},
	}
	later, reference := second.Get("value"), "$("+name.Str()+")"
	switch {
	case o.BuiltIn() && o.IsAppliedServerSide():
		// A CRD may declare the list in another way, so only a built-in kind is sure to be refused.
		fault.Message += ", which server-side apply refuses"
	case later.Text() != reference && strings.Contains(later.Text(), reference), later.IsUnknown() && later.Text() == "":
		return
	case first.Equal(second):
		fault.Severity = finding.Warning
		fault.Message += ", so an apply that later removes one entry removes both"
	default:
		fault.Severity = finding.Warning
		fault.Message += ", so the earlier value is lost"
	}
	pass.Report(fault)
}
