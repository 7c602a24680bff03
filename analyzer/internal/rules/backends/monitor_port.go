package backends

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var monitorPort = rule.Rule{
	ID: "monitor-port", Severity: finding.Error,
	Summary: "A monitor's port that its targets do not name.",
	Check: func(pass *rule.Pass) {
		var behind graph.PerGroup[struct{}, selectedPods]
		for ref := range pass.Graph.ReferencesFor("orphaned-monitor") {
			if len(ref.Targets) == 0 || ref.Open && !ref.MayScrapeOthers {
				continue
			}
			pods := func() selectedPods {
				return behind.Get(ref.Targets, struct{}{}, func() selectedPods { return podsBehind(pass.Graph, ref.Targets) })
			}
			for endpoint := range ref.Holder.Get("endpoints").Items() {
				checkServiceEndpoint(pass, ref, endpoint, pods)
			}
			for endpoint := range ref.Holder.Get("podMetricsEndpoints").Items() {
				checkPodEndpoint(pass, ref, ref.Targets, cmp.Or(endpoint.Get("port"), endpoint.Get("portNumber"), endpoint.Get("targetPort")))
			}
		}
	},
}

func checkServiceEndpoint(pass *rule.Pass, ref *graph.Reference, endpoint *value.Node, pods func() selectedPods) {
	wanted := endpoint.Get("port")
	if wanted.Text() == "" && !wanted.IsUnknown() {
		if behind := pods(); behind.allKnown {
			checkPodEndpoint(pass, ref, behind.workloads, endpoint.Get("targetPort"))
		}
		return
	}
	ports := pass.Graph.ServicePorts(ref.Targets)
	if wanted.Kind() != value.String && wanted.Kind() != value.Int || ports.Vague ||
		hasPortMatching(ports, wanted.Text()) {
		return
	}
	help := fmt.Sprintf("The Service offers %s: use the name of one of these.", ports)
	if _, err := strconv.Atoi(wanted.Text()); err == nil {
		help = fmt.Sprintf(
			"This field takes a name, never a number. The Service offers %s: use a port's name, and give it one if it has none.",
			ports,
		)
	} else if pass.Graph.PodPorts(pods().workloads).Named(wanted.Str()) != nil {
		help = fmt.Sprintf(
			"That is the container's name for the port; a ServiceMonitor needs the Service's. The Service offers %s.",
			ports,
		)
	}
	reportPort(pass, ref, rule.Fault{
		Object:  ref.From,
		At:      wanted,
		Related: []source.Related{ref.Targets[0].Related()},
		Help:    help,
		Message: fmt.Sprintf(
			"%s scrapes a port named %q, which %s does not have, so Prometheus gets no target",
			ref.From, wanted, ref.Targets[0],
		),
	})
}

// reportPort gives a note where the monitor may be for another target, since Prometheus passes over those without the port.
func reportPort(pass *rule.Pass, ref *graph.Reference, fault rule.Fault) {
	if ref.MayScrapeOthers {
		fault.Severity = finding.Note
		fault.Help = "That is fine if the monitor is for something that is not in the input. " + fault.Help
	}
	pass.Report(fault)
}

// selectedPods are the pods that some Services select.
type selectedPods struct {
	workloads []*object.Object
	allKnown  bool
}

func podsBehind(scope *graph.Scope, services []*object.Object) selectedPods {
	pods := selectedPods{allKnown: true}
	seen := map[graph.Group]bool{}
	for _, service := range services {
		selection := scope.SelectionOf(service)
		switch {
		case selection == nil || selection.Open || len(selection.Targets) == 0:
			pods.allKnown = false
			continue
		case pods.workloads == nil:
			// Sharing the list lets the graph reuse its ports. Clipping it makes a later append copy it.
			pods.workloads = slices.Clip(selection.Targets)
		case !seen[graph.GroupOf(selection.Targets)]:
			pods.workloads = append(pods.workloads, selection.Targets...)
		}
		seen[graph.GroupOf(selection.Targets)] = true
	}
	return pods
}

func checkPodEndpoint(pass *rule.Pass, ref *graph.Reference, pods []*object.Object, wanted *value.Node) {
	ports := pass.Graph.PodPorts(pods)
	number, isNumber := wanted.Int()
	takesName, takesNumber := wanted.Key() != "portNumber", wanted.Key() != "port"
	if quoted, err := strconv.ParseInt(wanted.Str(), 10, 32); err == nil && wanted.Key() == "targetPort" {
		number = quoted
		isNumber = true
	}
	switch {
	case ports.Vague:
		return
	case isNumber:
		if takesNumber && ports.Numbered(number) != nil {
			return
		}
	case !takesName || wanted.Str() == "" || registry.IsInjectedPort(wanted.Str()) || hasPortMatching(ports, wanted.Str()):
		return
	}
	port := fmt.Sprintf("a port named %q", wanted)
	if isNumber && takesNumber {
		port = fmt.Sprintf("port %s", wanted)
	}
	reportPort(pass, ref, rule.Fault{
		Object:  ref.From,
		At:      wanted,
		Related: []source.Related{pods[0].Related()},
		Message: fmt.Sprintf("%s scrapes %s, which the pods of %s do not declare, so Prometheus gets no target", ref.From, port, pods[0]),
		Help:    fmt.Sprintf("The pods declare %s: use one of those (port takes a name, portNumber a number), or declare this one.", ports),
	})
}

// hasPortMatching takes the name as Prometheus does: as an anchored regular expression.
func hasPortMatching(ports graph.Ports, name string) bool {
	if name == "" || value.HasFillInMarker(name) || ports.Named(name) != nil {
		return true
	}
	if regexp.QuoteMeta(name) == name {
		return false
	}
	pattern, err := regexp.Compile("^(?:" + name + ")$")
	return err == nil &&
		ports.Where(func(port *value.Node) bool { return pattern.MatchString(port.Get("name").Str()) }) != nil
}
