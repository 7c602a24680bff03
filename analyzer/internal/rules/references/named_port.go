package references

import (
	"fmt"
	"strconv"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var namedPort = rule.Rule{
	ID: "named-port", Severity: finding.Error,
	Summary: "A probe's or NetworkPolicy's port name that the pod does not have.",
	Check: func(pass *rule.Pass) {
		for o := range pass.Objects() {
			spec := o.PodTemplate().Get("spec")
			for _, list := range []string{"containers", "initContainers"} {
				for container := range spec.Get(list).Items() {
					checkHandlers(pass, o, container)
				}
			}
		}
		for ref := range pass.Graph.ReferencesFor("orphaned-selector") {
			if ref.From.GroupKind == kinds.NetworkPolicy && len(ref.Targets) > 0 && !ref.Open {
				checkPolicyPorts(pass, ref)
			}
		}
	},
}

// isName is false for a number in quotes, which the server refuses under its own rule.
func isName(port *value.Node) bool {
	if port.Str() == "" || value.HasFillInMarker(port.Str()) {
		return false
	}
	_, err := strconv.Atoi(port.Str())
	return err != nil
}

func checkHandlers(pass *rule.Pass, workload *object.Object, container *value.Node) {
	handlers := []*value.Node{
		container.Get("livenessProbe"), container.Get("readinessProbe"), container.Get("startupProbe"),
		container.Get("lifecycle", "postStart"), container.Get("lifecycle", "preStop"),
	}
	for _, handler := range handlers {
		for _, port := range []*value.Node{handler.Get("httpGet", "port"), handler.Get("tcpSocket", "port")} {
			if !isName(port) {
				continue
			}
			ports := graph.ContainerPorts(container)
			if ports.Vague || ports.Named(port.Str()) != nil {
				continue
			}
			help := fmt.Sprintf("The container declares %s: use a declared name or a number, or name the port.", ports)
			if pass.Graph.PodPorts([]*object.Object{workload}).Named(port.Str()) != nil {
				help = "Another container of the pod has that port, but a name is sought only in the same container: " +
					"use the number."
			}
			pass.Report(rule.Fault{
				Object: workload,
				At:     port,
				Help:   help,
				Message: fmt.Sprintf(
					"the %s of container %q in %s uses a port named %q, which that container does not have",
					handler.Key(), container.Get("name"), workload, port,
				),
			})
		}
	}
}

func checkPolicyPorts(pass *rule.Pass, ref *graph.Reference) {
	var ports *graph.Ports
	for allowed := range ref.Holder.Get("ingress").Items() {
		for entry := range allowed.Get("ports").Items() {
			port := entry.Get("port")
			if !isName(port) || registry.IsInjectedPort(port.Str()) {
				continue
			}
			if ports == nil {
				ports = new(pass.Graph.PodPorts(ref.Targets))
			}
			if ports.Vague || ports.Named(port.Str()) != nil {
				continue
			}
			fault := rule.Fault{
				Object:  ref.From,
				At:      port,
				Related: []source.Related{ref.Targets[0].Related()},
				Message: fmt.Sprintf(
					"%s admits traffic to a port named %q, which none of its pods has, so that rule admits nothing",
					ref.From, port,
				),
				Help: fmt.Sprintf("The name must be a container's, never a Service's. The pods declare %s.", ports),
			}
			// A policy for the whole namespace also covers pods that are not in the input.
			if ref.Selector.SelectsAll() && (ref.InOtherUnit() || len(pass.Unit.PossibleCreators) > 0) {
				fault.Severity = finding.Note
			}
			pass.Report(fault)
		}
	}
}
