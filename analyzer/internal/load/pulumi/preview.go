package pulumi

import (
	"cmp"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// readPreview lists the resources as they will be after the update, and those that it removes.
func (s *stack) readPreview(root *value.Node) {
	s.config = root.Get("config")
	after := map[string]*entry{}
	var unchanged int64
	for _, steps := range stepsByResource(root.Get("steps")) {
		last := steps[len(steps)-1]
		after[last.Get("urn").Text()] = s.readSteps(steps)
		if last.Get("op").Text() == "same" {
			unchanged++
		}
	}
	if total, _ := root.Get("changeSummary", "same").Int(); total > unchanged {
		s.markPartial("the unchanged part of the stack, which a preview leaves out without --show-sames,", root.Get("changeSummary", "same"))
	}
	for diagnostic := range root.Get("diagnostics").Items() {
		if diagnostic.Get("severity").Text() == "error" {
			s.addFailure(diagnostic)
		}
		if e := after[diagnostic.Get("urn").Text()]; e != nil && strings.Contains(diagnostic.Get("message").Text(), "internal annotation") {
			e.AnnotationRefused = true
		}
	}
}

// addFailure records a diagnostic that ended the preview. The stack's own only repeats that another resource failed.
func (s *stack) addFailure(diagnostic *value.Node) {
	s.markPartial("the part of the program after the preview's error", diagnostic.Get("severity"))
	failure := cmp.Or(s.unit.Stack.Failure, &object.Failure{At: diagnostic.Get("severity")})
	s.unit.Stack.Failure = failure
	typeToken, name := splitURN(diagnostic.Get("urn").Text())
	if typeToken != "" && typeToken != stackType {
		failure.Resources = append(failure.Resources, name)
	}
}

// stepsByResource keeps the order of the steps. A resource has several if it is replaced, or first refreshed.
func stepsByResource(steps *value.Node) [][]*value.Node {
	var groups [][]*value.Node
	position := map[string]int{}
	for step := range steps.Items() {
		urn := step.Get("urn").Text()
		if _, seen := position[urn]; !seen {
			position[urn], groups = len(groups), append(groups, nil)
		}
		groups[position[urn]] = append(groups[position[urn]], step)
	}
	return groups
}

// readSteps lists what the steps of one resource remove, and returns what they leave of it, or nil.
func (s *stack) readSteps(steps []*value.Node) *entry {
	var removal, outcome *value.Node
	var ops []string
	for _, step := range steps {
		op := step.Get("op").Text()
		replaces := op == "replace" || op == "create-replacement"
		removes := op == "delete" || op == "delete-replaced" || strings.HasPrefix(op, "discard")
		if (removes || replaces) && step.Get("oldState").Kind() == value.Map {
			removal = step
		}
		switch {
		case (op == "delete" || op == "discard") && !step.Get("oldState", "delete").IsTrue():
			outcome = nil
		case !removes && step.Get("newState").Kind() == value.Map:
			outcome = step
			ops = append(ops, op)
		}
	}
	var removed *entry
	if removal != nil {
		removed = s.addRemoved(removal.Get("urn"), removal.Get("oldState"))
	}
	if outcome == nil {
		if removed != nil {
			s.unit.Stack.Removed = append(s.unit.Stack.Removed, removed.Resource)
		}
		return nil
	}
	op, state := outcome.Get("op").Text(), outcome.Get("newState")
	e := s.add(outcome.Get("urn"), state, state.Get("inputs"), state.Get("outputs"))
	e.Data = e.Data || strings.HasPrefix(op, "read")
	e.setAction(ops)
	if op == "same" || op == "refresh" {
		e.Outputs = cmp.Or(e.Outputs, outcome.Get("oldState", "outputs"))
	}
	switch e.Action {
	case object.Update:
		e.Before = outcome.Get("oldState", "inputs")
	case object.Replace:
		e.replaces = removed
	default:
	}
	return e
}

func (s *stack) addRemoved(urn, before *value.Node) *entry {
	e := s.add(urn, before, before.Get("inputs"), before.Get("outputs"))
	e.fate = deleted
	e.Action = object.Delete
	if e.Data || before.Get("retainOnDelete").IsTrue() {
		e.fate = abandoned
		e.Action = object.Forget
	}
	return e
}
