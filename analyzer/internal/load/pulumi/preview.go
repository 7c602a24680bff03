package pulumi

import (
	"cmp"
	"strings"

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
			s.markPartial("the part of the program after the preview's error", diagnostic.Get("severity"))
		}
		if e := after[diagnostic.Get("urn").Text()]; e != nil && strings.Contains(diagnostic.Get("message").Text(), "internal annotation") {
			e.AnnotationRefused = true
		}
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
	creating := false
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
			outcome, creating = step, creating || replaces || op == "create"
		}
	}
	if removal != nil {
		s.addRemoved(removal.Get("urn"), removal.Get("oldState"))
	}
	if outcome == nil {
		return nil
	}
	op, state := outcome.Get("op").Text(), outcome.Get("newState")
	e := s.add(outcome.Get("urn"), state, state.Get("inputs"), state.Get("outputs"))
	e.creating, e.Data = creating, e.Data || strings.HasPrefix(op, "read")
	if op == "same" || op == "refresh" {
		e.Outputs = cmp.Or(e.Outputs, outcome.Get("oldState", "outputs"))
	}
	return e
}

func (s *stack) addRemoved(urn, before *value.Node) {
	e := s.add(urn, before, before.Get("inputs"), before.Get("outputs"))
	e.fate = deleted
	if e.Data || before.Get("retainOnDelete").IsTrue() {
		e.fate = abandoned
	}
}
