package helm

import (
	"fmt"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// hookEvents are those of Helm's pkg/release/v1/util/manifest_sorter.go.
var hookEvents = []string{
	"pre-install", "post-install", "pre-delete", "post-delete", "pre-upgrade", "post-upgrade",
	"pre-rollback", "post-rollback", "test", "test-success",
}

// formerHookEvents are those that only Helm 2 had. A chart that serves both versions uses them on purpose.
var formerHookEvents = []string{"crd-install", "test-failure"}

// applyHooks returns the objects that Helm keeps, and reports those that it drops for a hook that it does not know.
// One with a misspelt hook stays, so that what refers to it gets no second finding.
func applyHooks(objects []*object.Object) (kept []*object.Object, faults []finding.Finding) {
	for _, o := range objects {
		event, isUnknown := unknownEvent(o)
		if isUnknown {
			faults = append(faults, droppedForHook(o, event))
		}
		if !slices.Contains(formerHookEvents, event) {
			kept = append(kept, o)
		}
	}
	markReplacedHooks(kept)
	return kept, faults
}

func unknownEvent(o *object.Object) (event string, found bool) {
	if value.HasFillInMarker(o.Annotation(object.HookAnnotation).Text()) {
		return "", false
	}
	for _, event := range o.HookEvents() {
		if !slices.Contains(hookEvents, event) {
			return event, true
		}
	}
	return "", false
}

func droppedForHook(o *object.Object, event string) finding.Finding {
	hook := o.Annotation(object.HookAnnotation)
	fault := finding.Finding{
		Rule: finding.IgnoredDocument, Severity: finding.Error,
		Message: fmt.Sprintf("Helm has no hook %q, so it never creates %s", event, o),
		Help:    "Name a hook such as pre-install or post-upgrade, or remove the annotation.",
		At:      hook.Span(), Object: o.ID(), Root: o.Root, Path: o.Root.PathTo(hook),
	}
	if slices.Contains(formerHookEvents, event) {
		fault.Severity = finding.Note
		fault.Help = "Only Helm 2 knows this hook. Later versions take CRDs from the folder crds, and tests from the hook test."
	} else if nearest, found := nearmiss.Nearest(event, hookEvents); found {
		fault.Help = fmt.Sprintf("Did you mean %q?", nearest)
	}
	return fault
}

// markReplacedHooks keeps a hook from being a duplicate: it is applied at another time, and Helm replaces its namesake.
func markReplacedHooks(objects []*object.Object) {
	copies := map[object.Key]int{}
	for _, o := range objects {
		copies[o.Key()]++
	}
	for _, o := range slices.Backward(objects) {
		if copies[o.Key()] > 1 && o.Annotation(object.HookAnnotation).IsSet() {
			copies[o.Key()]--
			o.Role = object.Fragment
		}
	}
}
