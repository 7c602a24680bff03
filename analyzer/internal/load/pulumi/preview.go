package pulumi

import (
	"cmp"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// readPreview lists the resources as they will be after the update, and those that it removes.
func (s *stack) readPreview(root *value.Node) {
	s.config = root.Get("config")
	after, removed := map[string]*entry{}, map[string]bool{}
	var unchanged int64
	for step := range root.Get("steps").Items() {
		op, urn, before, state := step.Get("op").Text(), step.Get("urn"), step.Get("oldState"), step.Get("newState")
		replaces := op == "replace" || op == "create-replacement"
		removes := op == "delete" || op == "delete-replaced" || strings.HasPrefix(op, "discard")
		if (removes || replaces) && before.Kind() == value.Map && !removed[urn.Text()] {
			removed[urn.Text()] = true
			s.addRemoved(urn, before)
		}
		if op == "same" {
			unchanged++
		}
		if removes || state.Kind() != value.Map {
			continue
		}
		// A replacement takes several steps, which repeat one state.
		if after[urn.Text()] == nil {
			after[urn.Text()] = s.add(urn, state, state.Get("inputs"), state.Get("outputs"))
		}
		e := after[urn.Text()]
		e.creating = e.creating || replaces || op == "create"
		e.Data = e.Data || strings.HasPrefix(op, "read")
		if op == "same" {
			e.Outputs = cmp.Or(e.Outputs, before.Get("outputs"))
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

func (s *stack) addRemoved(urn, before *value.Node) {
	e := s.add(urn, before, before.Get("inputs"), before.Get("outputs"))
	e.fate = deleted
	if e.Data || before.Get("retainOnDelete").IsTrue() {
		e.fate = abandoned
	}
}
