// Package rule defines what a rule is, and what it is given.
package rule

import (
	"iter"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/world"
)

// Rule is one kind of fault. Its folder under fixtures/ explains it.
type Rule struct {
	ID string
	// Severity is the worst that the rule gives.
	Severity finding.Severity
	Summary  string
	// Description is that of a user's policy, which has no folder under fixtures/.
	Description string
	// Check runs once for each unit, beside other rules. It is nil where a reader or a policy reports the fault.
	Check func(*Pass)
	// Missing marks a rule all of whose faults are of something missing, such as a clash between two objects.
	Missing bool
	// Rego marks a rule that a policy decides.
	Rego bool
	// Pack is the pack that turns the rule on. It is empty for a rule that is on by default.
	Pack string
}

// Pass is one rule's view of one unit. All of it is read-only.
type Pass struct {
	Unit *object.Unit
	// Graph holds the unit's references, resolved.
	Graph *graph.Scope
	// World is the way to other units, for what the graph does not tell.
	World    *world.View
	Settings *config.Settings

	rule     *Rule
	findings []finding.Finding
}

// Run applies the rule to the unit of the pass.
func (r *Rule) Run(pass Pass) []finding.Finding {
	pass.rule, pass.findings = r, nil
	r.Check(&pass)
	return pass.findings
}

// Objects yields the unit's whole objects: those that are the user's to fix.
func (p *Pass) Objects() iter.Seq[*object.Object] {
	return func(yield func(*object.Object) bool) {
		for _, o := range p.Unit.Objects {
			if o.Role == object.Whole && !yield(o) {
				return
			}
		}
	}
}

// Fault is what a rule says of one place. Readers word their faults in the same way.
type Fault = object.Fault

// Report records a fault.
func (p *Pass) Report(fault Fault) {
	fault.Missing = fault.Missing || p.rule.Missing
	p.findings = append(p.findings, fault.Finding(p.rule.ID, p.rule.Severity))
}
