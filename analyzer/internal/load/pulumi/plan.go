package pulumi

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// readPlan lists the goals of a saved plan. A resource that it deletes has none.
func (s *stack) readPlan(root *value.Node) {
	listed := map[string]bool{}
	for urn, plan := range root.Get("resourcePlans").Fields() {
		listed[urn] = true
		goal, state := plan.Get("goal"), plan.Get("state")
		at := new(value.NewScalar(value.String, urn, plan.KeySpan()))
		var steps []string
		for step := range plan.Get("steps").Items() {
			steps = append(steps, step.Text())
		}
		if goal.Kind() != value.Map {
			if slices.Contains(steps, "delete") {
				removed := s.newResource(at, plan)
				removed.Action = object.Delete
				s.unit.Stack.Removed = append(s.unit.Stack.Removed, removed)
			}
			continue
		}
		decode(state)
		decode(goal.Get("inputDiff"))
		base := state.Get("__inputs")
		if base == nil && !strings.HasPrefix(goal.Get("type").Text(), packagePrefix) {
			// Other packages keep no copy of their inputs, but echo them among their outputs.
			base = state
		}
		e := s.add(at, goal, overlay(base, goal.Get("inputDiff")), state)
		e.setAction(steps)
		e.inputsPartial = e.Action != object.Create && base.Kind() != value.Map
	}
	s.addUnlisted(listed)
}

// overlay applies a difference, which is by top-level key.
func overlay(base, difference *value.Node) *value.Node {
	var fields []value.Node
	taken := map[string]bool{}
	for key := range difference.Get("deletes").Items() {
		taken[key.Text()] = true
	}
	for _, layer := range []*value.Node{difference.Get("adds"), difference.Get("updates"), base} {
		for key, field := range layer.Fields() {
			if !taken[key] {
				taken[key], fields = true, append(fields, *field)
			}
		}
	}
	merged := value.NewMap(fields, difference.Span())
	return &merged
}

// addUnlisted stands in for what the program reads with get(): a plan shows it only as a dependency.
func (s *stack) addUnlisted(listed map[string]bool) {
	for _, e := range slices.Clone(s.entries) {
		for urn := range e.Entry.Get("dependencies").Items() {
			if !listed[urn.Text()] {
				listed[urn.Text()] = true
				read := s.add(urn, nil, nil, nil)
				read.Data, read.fate = true, abandoned
				read.Action = object.Read
			}
		}
	}
}
