package references

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

var conflictingAutoscaler = rule.Rule{
	ID: "conflicting-autoscaler", Severity: finding.Error,
	Summary: "Two autoscalers on one workload.",
	Check: func(pass *rule.Pass) {
		earlier := map[object.Key][]*graph.Reference{}
		for ref := range pass.Graph.ReferencesFor("missing-reference") {
			if !slices.Contains([]string{graph.HPA.Kind, graph.VPA.Kind, graph.ScaledObject.Kind}, ref.From.Kind) || ref.At.IsUnknown() || ref.From.NameUnknown {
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
		case a.GroupKind != graph.VPA && b.GroupKind != graph.VPA && !takesOver(a, b) && !takesOver(b, a):
			fault.Message = fmt.Sprintf("%s scales %s, as %s does, so neither will scale it", b, ref.Sought(), a)
			fault.Help = "Keep one autoscaler and give it all the metrics, or point this one at the workload that it is meant for."
			return fault, true
		case resizes(a) && scalesOnResources(b), resizes(b) && scalesOnResources(a):
			fault.Severity = finding.Warning
			fault.Message = fmt.Sprintf("%s and %s both react to the CPU or memory of %s, so each undoes what the other did", b, a, ref.Sought())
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
		return a.Borrowed() || len(a.Targets) == 0
	}
	besideTarget := slices.ContainsFunc(a.Targets, func(o *object.Object) bool { return path.Dir(o.Span().File()) == path.Dir(first) })
	return !besideTarget && (strings.HasSuffix(first, "-"+path.Base(second)) || strings.HasSuffix(second, "-"+path.Base(first)))
}

// takesOver reports whether KEDA adopts the HPA, in place of making a second one.
func takesOver(scaled, hpa *object.Object) bool {
	name := scaled.Get("spec", "advanced", "horizontalPodAutoscalerConfig", "name")
	return scaled.Annotation("scaledobject.keda.sh/transfer-hpa-ownership").Text() == "true" && hpa.GroupKind == graph.HPA && (name.IsUnknown() || name.Str() == hpa.Name)
}

func resizes(o *object.Object) bool {
	mode := o.Get("spec", "updatePolicy", "updateMode")
	// An unquoted Off is a boolean, which is a fault of its own.
	return o.GroupKind == graph.VPA && !mode.IsUnknown() && mode.Text() != "Off" && !limitsResources(o)
}

// limitsResources is true for a VPA that is confined to one resource, so that an HPA can have the other.
func limitsResources(vpa *object.Object) bool {
	for policy := range vpa.Get("spec", "resourcePolicy", "containerPolicies").Items() {
		if policy.Get("controlledResources").Len() == 1 {
			return true
		}
	}
	return false
}

func scalesOnResources(o *object.Object) bool {
	if o.GroupKind != graph.HPA {
		return false
	}
	metrics := o.Get("spec", "metrics")
	for metric := range metrics.Items() {
		if kind := metric.Get("type").Str(); kind == "Resource" || kind == "ContainerResource" {
			return true
		}
	}
	// With no metric an HPA scales on CPU.
	return metrics.Len() == 0 && !metrics.IsUnknown()
}
