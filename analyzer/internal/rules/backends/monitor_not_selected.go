package backends

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

var monitorNotSelected = rule.Rule{
	ID: "monitor-not-selected", Severity: finding.Warning, Missing: true,
	Summary: "A monitor that no Prometheus in the input picks up.",
	Check: func(pass *rule.Pass) {
		monitors := slices.Concat(pass.Graph.OfKind(kinds.ServiceMonitor), pass.Graph.OfKind(kinds.PodMonitor))
		if len(monitors) == 0 {
			return
		}
		servers := slices.AppendSeq(slices.Collect(pass.Graph.Visible(kinds.Prometheus)), pass.Graph.Visible(kinds.PrometheusAgent))
		for _, monitor := range monitors {
			if monitor.Role == object.Whole && len(servers) > 0 {
				checkSelected(pass, monitor, servers)
			}
		}
	},
}

func checkSelected(pass *rule.Pass, monitor *object.Object, servers []*object.Object) {
	var best *refusal
	for _, server := range servers {
		refused := refusalOf(pass.Graph, server, monitor)
		if refused == nil {
			return
		}
		if best == nil || refused.severity < best.severity {
			best = refused
		}
	}
	// A Prometheus of another unit may be one of several in the cluster, or in another cluster.
	if servers[0].Unit != pass.Unit {
		best.severity = finding.Note
	}
	at := monitor.Get("metadata", "name")
	if best.byLabels && monitor.Labels().IsSet() {
		at = monitor.Labels()
	}
	pass.Report(rule.Fault{
		Severity: best.severity, Object: monitor, At: at, Help: best.help, Related: []source.Related{best.server.Related()},
		Message: fmt.Sprintf("no Prometheus picks up %s: %s %s", monitor, best.server, best.why),
	})
}

type refusal struct {
	server    *object.Object
	severity  finding.Severity
	why, help string
	byLabels  bool
}

// refusalOf returns nil if the server picks the monitor up, or may.
func refusalOf(scope *graph.Scope, server, monitor *object.Object) *refusal {
	field := strings.ToLower(monitor.Kind[:1]) + monitor.Kind[1:]
	byLabels, byNamespace := server.Get("spec", field+"Selector"), server.Get("spec", field+"NamespaceSelector")
	selector := graph.ParseSelector(byLabels, false)
	switch {
	case server.Role != object.Whole, selector == nil && byLabels.IsSet():
		return nil
	case selector == nil:
		return &refusal{
			server,
			finding.Warning,
			"has no " + field + "Selector, so takes none",
			"Give it " + field + "Selector: {} to take all, or one that fits this monitor.",
			false,
		}
	case selector.Matches(monitor.Labels()) == graph.No:
		help := fmt.Sprintf("Add %s to the monitor's labels.", selector.Unmet(monitor.Labels(), kinds.GroupKind{}))
		return &refusal{server, finding.Warning, "takes only those labelled " + selector.String(), help, true}
	}
	refused := &refusal{
		server:   server,
		severity: finding.Warning,
		help:     "Move the monitor, or widen " + field + "NamespaceSelector; {} takes every namespace.",
	}
	match := inOwnNamespace(server, monitor)
	refused.why = "looks only in its own namespace"
	if byNamespace.IsSet() {
		namespaces := graph.ParseSelector(byNamespace, false)
		if namespaces == nil {
			return nil
		}
		match = selectsNamespace(scope, namespaces, monitor)
		refused.why = "looks only in namespaces labelled " + namespaces.String()
	}
	switch {
	case match == graph.Yes || monitor.NamespaceUnknown || server.NamespaceUnknown:
		return nil
	case match == graph.Maybe:
		refused.severity = finding.Note
	}
	return refused
}
