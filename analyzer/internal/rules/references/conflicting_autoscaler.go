package references

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var conflictingAutoscaler = rule.Rule{
	ID: "conflicting-autoscaler", Severity: finding.Error, Missing: true,
	Summary: "Two autoscalers on one workload.",
	Check: func(pass *rule.Pass) {
		earlier := map[object.Key][]*graph.Reference{}
		for ref := range pass.Graph.ReferencesFor("missing-reference") {
			if !slices.Contains([]string{kinds.HPA.Kind, kinds.VPA.Kind, kinds.ScaledObject.Kind}, ref.From.Kind) ||
				ref.Edge.Usage != "autoscaler" ||
				ref.At.IsUnknown() ||
				ref.From.NameUnknown {
				continue
			}
			if fault, clashes := firstClash(earlier[ref.Key()], ref); clashes {
				pass.Report(fault)
			} else {
				earlier[ref.Key()] = append(earlier[ref.Key()], ref)
			}
		}
	},
}

func firstClash(earlier []*graph.Reference, ref *graph.Reference) (rule.Fault, bool) {
	for _, other := range earlier {
		a, b := other.From, ref.From
		if a.Key() == b.Key() || a.Cluster.Relate(b.Cluster) != object.SameCluster || areAlternatives(other, ref) {
			continue
		}
		fault := rule.Fault{Object: b, At: ref.At, Related: []source.Related{a.Related()}, Target: a.Key().String()}
		switch {
		case a.GroupKind != kinds.VPA && b.GroupKind != kinds.VPA && !owns(a, b) && !owns(b, a):
			fault.Message = fmt.Sprintf("%s scales %s, as %s does, so neither will scale it", b, ref.Sought(), a)
			fault.Help = "Keep one autoscaler and give it all the metrics, " +
				"or point this one at the workload that it is meant for."
			return fault, true
		case fightOverResource(a, b), fightOverResource(b, a):
			fault.Severity = finding.Warning
			fault.Message = fmt.Sprintf(
				"%s and %s both react to the CPU or memory of %s, so each undoes what the other did",
				b, a, ref.Sought(),
			)
			fault.Help = `Set the VerticalPodAutoscaler's updateMode to "Off", or scale on a metric that it does not control.`
			return fault, true
		}
	}
	return rule.Fault{}, false
}

// areAlternatives is true for plain add-ons to a workload that lies elsewhere, of which a reader applies
// one: in folders of their own, or in files of which one is named as a variant of the other (gpu-hpa.yaml, hpa.yaml).
func areAlternatives(a, b *graph.Reference) bool {
	first, second := a.At.Span().File(), b.At.Span().File()
	if unit := a.From.Unit; unit.Format != object.Manifest || unit.Built || first == second {
		return false
	}
	if path.Dir(first) != path.Dir(second) {
		return a.InOtherUnit() || len(a.Targets) == 0
	}
	besideTarget := slices.ContainsFunc(a.Targets, func(o *object.Object) bool { return path.Dir(o.Span().File()) == path.Dir(first) })
	return !besideTarget &&
		(strings.HasSuffix(first, "-"+path.Base(second)) || strings.HasSuffix(second, "-"+path.Base(first)))
}

// owns reports whether the HPA is the one that KEDA made for the ScaledObject, or adopts in place of making one.
func owns(scaled, hpa *object.Object) bool {
	if scaled.GroupKind != kinds.ScaledObject || hpa.GroupKind != kinds.HPA {
		return false
	}
	for owner := range hpa.Get("metadata", "ownerReferences").Items() {
		if owner.Get("kind").Str() == scaled.Kind && owner.Get("name").Str() == scaled.Name {
			return true
		}
	}
	name := scaled.Get("spec", "advanced", "horizontalPodAutoscalerConfig", "name")
	return scaled.Annotation("scaledobject.keda.sh/transfer-hpa-ownership").Text() == "true" &&
		(name.IsUnknown() || cmp.Or(name.Str(), "keda-hpa-"+scaled.Name) == hpa.Name)
}

func fightOverResource(vpa, hpa *object.Object) bool {
	least, stated := cmp.Or(hpa.Get("spec", "minReplicas"), hpa.Get("spec", "minReplicaCount")).Int()
	most, _ := cmp.Or(hpa.Get("spec", "maxReplicas"), hpa.Get("spec", "maxReplicaCount")).Int()
	// An autoscaler with no range never acts.
	hasRange := stated && least != most || !stated && most != 1
	return vpa.GroupKind == kinds.VPA && (hpa.GroupKind == kinds.HPA || hpa.GroupKind == kinds.ScaledObject) && hasRange &&
		slices.ContainsFunc(
			[]string{"cpu", "memory"},
			func(resource string) bool { return resizes(vpa, resource) && scalesOn(hpa, resource) },
		)
}

// resizes is false where any of the VPA's policies leaves the resource to an HPA.
func resizes(vpa *object.Object, resource string) bool {
	// An unquoted Off is a boolean, which is a fault of its own.
	mayBeOff := func(mode *value.Node) bool { return mode.IsUnknown() || mode.Text() == "Off" }
	policies := vpa.Get("spec", "resourcePolicy", "containerPolicies")
	if mayBeOff(vpa.Get("spec", "updatePolicy", "updateMode")) || policies.IsUnknown() {
		return false
	}
	for policy := range policies.Items() {
		if mayBeOff(policy.Get("mode")) {
			// Turning it off for one container, such as a sidecar, leaves it on for the others.
			if policy.Get("containerName").Text() == "*" {
				return false
			}
			continue
		}
		controlled := policy.Get("controlledResources")
		if controlled.IsSet() &&
			!slices.ContainsFunc(slices.Collect(controlled.Items()), func(item *value.Node) bool { return item.Str() == resource }) {
			return false
		}
	}
	return true
}

func scalesOn(hpa *object.Object, resource string) bool {
	if hpa.GroupKind == kinds.ScaledObject {
		// KEDA turns such a trigger into a metric of its own HPA.
		isOnResource := func(trigger *value.Node) bool { return trigger.Get("type").Str() == resource }
		return slices.ContainsFunc(slices.Collect(hpa.Get("spec", "triggers").Items()), isOnResource)
	}
	metrics := hpa.Get("spec", "metrics")
	for metric := range metrics.Items() {
		if cmp.Or(metric.Get("resource"), metric.Get("containerResource")).Get("name").Str() == resource {
			return true
		}
	}
	// With no metric an HPA scales on CPU.
	return resource == "cpu" && metrics.Len() == 0 && !metrics.IsUnknown()
}
