package absence

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// neededToStart are the kinds without which a pod does not start.
var neededToStart = []string{"ServiceAccount", "ConfigMap", "Secret", "PersistentVolumeClaim", "PriorityClass"}

// neverOnInstall are the hooks that neither an install nor an upgrade creates.
var neverOnInstall = []string{"test", "test-success", "pre-delete", "post-delete", "pre-rollback", "post-rollback"}

// ReportHookOrder finds the targets of a rule's rows that a chart has, but that Helm creates too late or not at all.
// See https://helm.sh/docs/topics/charts_hooks/#hooks-and-the-release-lifecycle.
func ReportHookOrder(pass *rule.Pass, id string) {
	if pass.Unit.Format != object.Helm || slices.ContainsFunc(pass.Unit.Objects, isArgoHook) {
		return
	}
	for ref := range pass.Graph.ReferencesFor(id) {
		if ref.Status != graph.Resolved || len(ref.Targets) == 0 || ref.InOtherUnit() || ref.Open || ref.Optional {
			continue
		}
		target := ref.Targets[0]
		fault := rule.Fault{
			Object: ref.From, At: ref.At, Missing: true,
			Target: target.Key().String(), Related: []source.Related{target.Related()},
		}
		switch {
		case holdsUpInstall(ref.From) && podNeeds(ref) && all(ref.Targets, comesAfter(ref.From)):
			fault.Message = fmt.Sprintf("%s %s %s, which Helm creates only after this pre-install hook has ended",
				ref.From, ref.Verb(), ref.Sought())
			fault.Help = fmt.Sprintf("Make the %s a pre-install hook of a lower weight, or run this hook post-install.", ref.Kind)
		case ref.From.Annotation(object.HookAnnotation) == nil && all(ref.Targets, isNeverInstalled) && len(pass.Unit.PossibleCreators) == 0:
			fault.Message = fmt.Sprintf("%s %s %s, which is a hook that an install does not create", ref.From, ref.Verb(), target)
			fault.Help = fmt.Sprintf("Remove the annotation %s from the %s, or refer to another.", object.HookAnnotation, target.Kind)
			if !podNeeds(ref) {
				// Something outside the chart may supply it.
				fault.Severity = finding.Warning
			}
		default:
			continue
		}
		pass.Report(fault)
	}
}

// isArgoHook matters because Argo CD ignores all of Helm's hooks in an application that has one of its own.
func isArgoHook(o *object.Object) bool { return o.Annotation("argocd.argoproj.io/hook").IsSet() }

// podNeeds reports whether a pod cannot start without the target.
func podNeeds(ref *graph.Reference) bool {
	if ref.From.PodTemplate() == nil || !slices.Contains(neededToStart, ref.Kind) {
		return false
	}
	if ref.Kind == "ServiceAccount" && ref.Name == "default" {
		return false
	}
	// The kubelet tries to pull without a secret that is absent.
	return !strings.Contains(ref.From.Root.PathTo(ref.At).Exact, "imagePullSecrets")
}

// holdsUpInstall reports whether Helm waits for the object to finish before it creates the next.
func holdsUpInstall(o *object.Object) bool {
	return (o.Kind == "Job" || o.Kind == "Pod") && slices.Contains(o.HookEvents(), "pre-install")
}

func comesAfter(hook *object.Object) func(*object.Object) bool {
	return func(target *object.Object) bool {
		if target.MadeBy != nil || target.Annotation(object.HookAnnotation).IsUnknown() {
			return false
		}
		return !slices.Contains(target.HookEvents(), "pre-install") || target.HookWeight() > hook.HookWeight()
	}
}

func isNeverInstalled(o *object.Object) bool {
	events := o.HookEvents()
	return len(events) > 0 && all(events, func(event string) bool { return slices.Contains(neverOnInstall, event) })
}

func all[Item any](items []Item, fits func(Item) bool) bool {
	return !slices.ContainsFunc(items, func(item Item) bool { return !fits(item) })
}
