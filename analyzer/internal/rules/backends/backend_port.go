package backends

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/traffic"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var backendPort = rule.Rule{
	ID: "backend-port", Severity: finding.Error,
	Summary: "A backend whose Service exists but does not offer that port.",
	Check: func(pass *rule.Pass) {
		for _, backend := range traffic.Backends(pass.Graph) {
			checkBackendPort(pass, backend)
		}
	},
}

func checkBackendPort(pass *rule.Pass, backend traffic.Backend) {
	ref, service := backend.Reference, backend.Service
	wanted, ports := ref.Port, pass.Graph.ServicePorts(ref.Targets)
	if wanted.At == nil || ports.Vague || backend.TakesUnlistedPort() || offers(pass.Graph, ref, ports) {
		return
	}
	fault := rule.Fault{
		Object: ref.From, At: wanted.At, Related: []source.Related{service.Related()}, Target: service.Key().String(),
		Message: fmt.Sprintf("%s %s port %s of %s, which offers %s", ref.From, ref.Verb(), wanted, service, onlyPorts(ports)),
		Help:    "Use one of the Service's ports, or add this one to the Service.",
	}
	forwarding := ports.Where(func(port *value.Node) bool { return isTargetOf(port, wanted) })
	switch {
	case wanted.Implied:
		fault.Message = fmt.Sprintf(
			"%s gives no port, so %s port %s of %s, which offers %s",
			ref.From, ref.Verb(), wanted, service, onlyPorts(ports),
		)
		fault.Help = "Set port to one of the Service's, or let the Service offer " + wanted.String() + "."
	case ref.Edge.Port.OfPod:
		fault.Message = fmt.Sprintf(
			"%s %s the pods' port %s behind %s, which forwards only to %s",
			ref.From, ref.Verb(), wanted, service, ports.Listed("targetPort"),
		)
		fault.Help = "A Route's targetPort is the name of a Service port, or the number of the pod's port: " +
			"never the Service's own number."
	case forwarding != nil && backend.Controller.Name == traffic.IngressNginx:
		fault.Severity = finding.Note
		fault.Help = fmt.Sprintf(
			"ingress-nginx also accepts the Service's targetPort, but other controllers do not: use %s.",
			forwarding.Get("port"),
		)
	case forwarding != nil:
		fault.Help = fmt.Sprintf(
			"%s is the Service's targetPort, the pod's side; a backend needs the Service's own port, %s.",
			wanted, forwarding.Get("port"),
		)
	}
	pass.Report(fault)
}

func onlyPorts(ports graph.Ports) string {
	if len(ports.Declared) == 0 {
		return ports.String()
	}
	return "only " + ports.String()
}

func offers(scope *graph.Scope, ref *graph.Reference, ports graph.Ports) bool {
	wanted := ref.Port
	if number, err := strconv.ParseInt(wanted.Name, 10, 32); err == nil && ref.From.GroupKind != kinds.Ingress {
		wanted = graph.Port{Number: number}
	}
	switch {
	case wanted.Name != "":
		return ports.Named(wanted.Name) != nil
	case !ref.Edge.Port.OfPod:
		return ports.Numbered(wanted.Number) != nil
	}
	return ports.Where(func(port *value.Node) bool {
		target := cmp.Or(port.Get("targetPort"), port.Get("port"))
		if _, isNumber := target.Int(); isNumber {
			return isTargetOf(port, wanted)
		}
		return slices.ContainsFunc(
			ref.Targets,
			func(service *object.Object) bool { return podsMayListen(scope, service, target.Str(), wanted.Number) },
		)
	}) != nil
}

// isTargetOf reports whether the wanted port is the Service port's targetPort, as that is written.
func isTargetOf(port *value.Node, wanted graph.Port) bool {
	target := cmp.Or(port.Get("targetPort"), port.Get("port"))
	if wanted.Name != "" {
		return target.Str() == wanted.Name
	}
	number, _ := target.Int()
	return number == wanted.Number
}

func podsMayListen(scope *graph.Scope, service *object.Object, name string, number int64) bool {
	selection := scope.SelectionOf(service)
	if selection == nil || selection.Open {
		return true
	}
	ports := scope.PodPorts(selection.Targets)
	return ports.Vague || ports.Named(name) == nil ||
		ports.NamedWhere(name, func(port *value.Node) bool { return graph.Number(port) == number }) != nil
}
