package workloads

import (
	"cmp"
	"fmt"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// The conditions are those of calculatePodRequests in pkg/controller/podautoscaler.
var autoscalerRequests = rule.Rule{
	ID: "autoscaler-requests", Severity: finding.Warning, Missing: true,
	Summary: "A utilization target on a workload that has no such request.",
	Check: func(pass *rule.Pass) {
		for _, kind := range []kinds.GroupKind{kinds.HPA, kinds.ScaledObject} {
			for _, scaler := range pass.Graph.OfKind(kind) {
				if scaler.Role != object.Whole || scaler.MadeBy != nil || !hasRange(scaler) {
					continue
				}
				for _, ref := range pass.Graph.ReferencesOf(scaler) {
					// Several targets are alternatives or patches, of which one may have the request.
					if ref.Edge.Usage == "autoscaler" && len(ref.Targets) == 1 && ref.Targets[0].Role == object.Whole {
						checkRequests(pass, scaler, ref.Targets[0])
					}
				}
			}
		}
	},
}

// hasRange is false for an autoscaler whose minimum is its maximum, which never acts.
func hasRange(scaler *object.Object) bool {
	spec := scaler.Get("spec")
	least := cmp.Or(spec.Get("minReplicas"), spec.Get("minReplicaCount"))
	most := cmp.Or(spec.Get("maxReplicas"), spec.Get("maxReplicaCount"))
	return cmp.Or(least.Text(), "1") != most.Text()
}

// utilizationTarget is a metric that is measured as a share of the request.
type utilizationTarget struct {
	resource string
	// container is nil if all containers count.
	container *value.Node
	at        *value.Node
}

func utilizationTargets(scaler *object.Object) []utilizationTarget {
	spec := scaler.Get("spec")
	var targets []utilizationTarget
	for trigger := range spec.Get("triggers").Items() {
		resource := trigger.Get("type").Str()
		metricType := cmp.Or(trigger.Get("metricType"), trigger.Get("metadata", "type"))
		if (resource == "cpu" || resource == "memory") && metricType.Str() == "Utilization" {
			targets = append(targets, utilizationTarget{resource, trigger.Get("metadata", "containerName"), metricType})
		}
	}
	metrics := spec.Get("metrics")
	for metric := range metrics.Items() {
		measured := cmp.Or(metric.Get("resource"), metric.Get("containerResource"))
		// The controller goes by the value that is given, and not by the target's type.
		share := measured.Get("target", "averageUtilization")
		if share.IsSet() && !measured.Get("target", "averageValue").IsSet() && measured.Get("name").Str() != "" {
			targets = append(targets, utilizationTarget{measured.Get("name").Str(), measured.Get("container"), share})
		}
	}
	// With no metric an HPA scales on CPU. In autoscaling/v1, other metrics lie in an annotation.
	share := spec.Get("targetCPUUtilizationPercentage")
	hasMetrics := metrics.Len() > 0 || metrics.IsUnknown() || scaler.Annotation("autoscaling.alpha.kubernetes.io/metrics").IsSet()
	if scaler.GroupKind == kinds.HPA && (share.IsSet() || !hasMetrics) {
		targets = append(targets, utilizationTarget{resource: "cpu", at: cmp.Or(share, spec)})
	}
	return targets
}

func checkRequests(pass *rule.Pass, scaler, workload *object.Object) {
	spec := workload.PodSpec()
	for _, target := range utilizationTargets(scaler) {
		if target.container.Text() == "" && statesRequest(spec, target.resource) {
			continue
		}
		for container := range object.RunningContainers(spec) {
			isMeasured := target.container.Text() == "" || target.container.Text() == container.Get("name").Text()
			if !isMeasured || statesRequest(container, target.resource) {
				continue
			}
			if !mayBeGivenRequest(pass.Graph, workload, target.resource) {
				pass.Report(lacksRequest(scaler, workload, container, target))
			}
			break
		}
	}
}

// statesRequest takes a container or a pod's spec. A limit stands in for an absent request.
func statesRequest(holder *value.Node, resource string) bool {
	return holder.Get("resources", "requests", resource).IsSet() || holder.Get("resources", "limits", resource).IsSet()
}

// mayBeGivenRequest reports whether a LimitRange or a VerticalPodAutoscaler may supply the request.
func mayBeGivenRequest(scope *graph.Scope, workload *object.Object, resource string) bool {
	if scope.Lookup().DefaultsOf(workload, resource).Request {
		return true
	}
	for vpa := range scope.Visible(kinds.VPA) {
		if vpa.Get("spec", "targetRef", "name").Text() == workload.Name && vpa.Get("spec", "updatePolicy", "updateMode").Text() != "Off" {
			return true
		}
	}
	return false
}

func lacksRequest(scaler, workload *object.Object, container *value.Node, target utilizationTarget) rule.Fault {
	name := container.Get("name")
	fault := rule.Fault{
		Object: scaler,
		At:     target.at,
		Message: fmt.Sprintf(
			"%s cannot scale on %s utilization, as container %q of %s has no %[2]s request", scaler, target.resource, name, workload,
		),
		Help:    fmt.Sprintf("Set resources.requests.%s on each container, or scale on an AverageValue.", target.resource),
		Related: []source.Related{{Message: fmt.Sprintf("container %q", name), At: cmp.Or(container.Get("resources"), name).Span()}},
		Target:  target.resource,
	}
	isBareChart := workload.Unit.Format == object.Helm && workload.Unit.Standing.Level != object.Deployed
	if isBareChart && container.Get("resources").Len() == 0 {
		fault.Severity = finding.Note
		fault.Help += " This is only a note, as the chart leaves its resources to whoever installs it."
	}
	return fault
}
