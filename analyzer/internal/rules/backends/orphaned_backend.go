package backends

import (
	"fmt"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/rules/absence"
	"github.com/klint-dev/klint/analyzer/internal/traffic"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var orphanedBackend = rule.Rule{
	ID: "orphaned-backend", Severity: finding.Error,
	Summary: "An Ingress, route, webhook, APIService or binding that names a Service that does not exist.",
	Check: func(pass *rule.Pass) {
		for ref := range pass.Graph.ReferencesFor("orphaned-backend") {
			if ref.Severity() != 0 && !traffic.OnlyRedirects(pass.Graph, ref.From) {
				absence.ReportOne(pass, ref)
			}
		}
		absence.ReportHookOrder(pass, "orphaned-backend")
		for _, ingress := range pass.Graph.OfKind(kinds.Ingress) {
			if ingress.Role == object.Whole {
				checkActions(pass, ingress)
			}
		}
	},
}

// checkActions follows the backends that name an ALB action in an annotation, not a Service.
func checkActions(pass *rule.Pass, ingress *object.Object) {
	for _, name := range graph.Actions(ingress) {
		if definesAction(ingress, name.Str()) || isSteeredByRollout(pass.Graph, ingress) {
			continue
		}
		fault := rule.Fault{
			Severity: finding.Warning,
			Object:   ingress,
			At:       name,
			Message:  fmt.Sprintf("%s routes to the action %q, which no annotation defines, so the load balancer answers 503", ingress, name),
			Help:     fmt.Sprintf("Add the annotation %s%s, or name a Service and its port.", graph.ActionPrefix, name),
		}
		for key := range ingress.Get("metadata", "annotations").Fields() {
			defined, isAction := strings.CutPrefix(key, graph.ActionPrefix)
			if isAction && nearmiss.Typo(defined, name.Str()) {
				fault.Severity = finding.Error
				fault.Help = fmt.Sprintf("The action %q exists; did you mean that?", defined)
			}
			if isAction && value.HasPlaceholder(defined) {
				return
			}
		}
		pass.Report(fault)
	}
}

// definesAction reports whether an annotation defines the action.
// A key with a typo before the action's name counts, since alb-annotation reports that.
func definesAction(ingress *object.Object, name string) bool {
	key := object.FieldOrTypo(ingress.Get("metadata", "annotations"), graph.ActionPrefix+name).Key()
	if defined, isAction := strings.CutPrefix(key, graph.ActionPrefix); isAction {
		return defined == name
	}
	return strings.HasSuffix(key, name)
}

// isSteeredByRollout reports whether Argo Rollouts writes the Ingress's action itself.
func isSteeredByRollout(scope *graph.Scope, ingress *object.Object) bool {
	for rollout := range scope.Visible(kinds.Rollout) {
		named := false
		rollout.Get("spec", "strategy", "canary", "trafficRouting", "alb").Walk(func(node *value.Node) bool {
			named = named || node.Str() == ingress.Name || node.IsUnknown()
			return true
		})
		if named {
			return true
		}
	}
	return false
}
