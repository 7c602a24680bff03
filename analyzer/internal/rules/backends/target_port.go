package backends

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var targetPort = rule.Rule{
	ID: "target-port", Severity: finding.Error,
	Summary: "A Service's targetPort that its pods do not offer.",
	Check: func(pass *rule.Pass) {
		for ref := range pass.Graph.ReferencesFor("orphaned-service") {
			if len(ref.Targets) == 0 || ref.Open {
				continue
			}
			if pods := graph.PodPorts(ref.Targets); !pods.Vague {
				checkNamedTargets(pass, ref, pods)
				checkNumberedTargets(pass, ref, pods)
			}
		}
	},
}

func checkNamedTargets(pass *rule.Pass, ref *graph.Reference, pods graph.Ports) {
	for port := range ref.From.Get("spec", "ports").Items() {
		target := port.Get("targetPort")
		name := target.Str()
		if _, err := strconv.Atoi(name); name == "" || err == nil || value.IsBlank(name) || graph.IsInjected(name) || port.Get("protocol").IsUnknown() {
			continue
		}
		if pods.Where(func(own *value.Node) bool {
			return own.Get("name").Str() == name && graph.Protocol(own) == graph.Protocol(port)
		}) != nil {
			continue
		}
		fault := rule.Fault{
			Object: ref.From, At: target, Related: []source.Related{ref.Targets[0].Related()},
			Message: fmt.Sprintf("%s forwards to a port named %q, which the pods of %s do not have, so that port gets no endpoints", ref.From, target, ref.Targets[0]),
			Help:    fmt.Sprintf("The pods declare %s: use one of those, or give a container port this name.", pods),
		}
		if len(pods.Declared) == 0 {
			fault.Help = "The pods declare no port: add a container port with this name, or use the number."
		} else if namesake := pods.Named(name); namesake != nil {
			fault.Help = fmt.Sprintf("The pods' port of that name is %s, and the Service's is %s: give both one protocol.", graph.Protocol(namesake), graph.Protocol(port))
		}
		pass.Report(fault)
	}
}

// checkNumberedTargets is wary, since traffic reaches a port whether or not a container declares it.
func checkNumberedTargets(pass *rule.Pass, ref *graph.Reference, pods graph.Ports) {
	var strays []*value.Node
	for port := range ref.From.Get("spec", "ports").Items() {
		target := graph.Meant(port, "targetPort")
		if number, isNumber := target.Int(); !target.IsSet() || isNumber && number == 0 {
			target = port.Get("port")
		}
		number, isNumber := target.Int()
		if !isNumber || len(pods.Declared) == 0 || pods.Numbered(number) != nil {
			return
		}
		if !slices.ContainsFunc(ref.Targets, func(workload *object.Object) bool { return mentions(pass.Graph, workload, number) }) {
			strays = append(strays, target)
		}
	}
	severity := finding.Warning
	// Clients of a headless Service dial the pods themselves, so its port is often a dummy.
	if ref.From.Get("spec", "clusterIP").Str() == "None" || slices.ContainsFunc(ref.Targets, mainContainerIsSilent) {
		severity = finding.Note
	}
	for _, target := range strays {
		pass.Report(rule.Fault{
			Severity: severity, Object: ref.From, At: target, Related: []source.Related{ref.Targets[0].Related()},
			Message: fmt.Sprintf("%s forwards to port %s, but the pods of %s declare only %s", ref.From, target, ref.Targets[0], pods),
			Help:    "Set targetPort to the port on which the container listens, or declare this one if it does listen there.",
		})
	}
}

// mainContainerIsSilent is true where the declared ports are only a sidecar's or another workload's, so tell nothing of this one.
func mainContainerIsSilent(workload *object.Object) bool {
	return graph.Meant(workload.PodTemplate().Get("spec", "containers").Index(0), "ports").Len() == 0
}

// mentions looks for the number in the workload's arguments, variables and probes, and in the ConfigMaps that it reads.
func mentions(scope *graph.Scope, workload *object.Object, number int64) bool {
	digits, found := strconv.FormatInt(number, 10), false
	search := func(node *value.Node) bool {
		if text := node.Text(); strings.Contains(text, digits) {
			found = found || slices.Contains(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsDigit(r) }), digits)
		}
		return !found
	}
	for _, list := range []string{"containers", "initContainers"} {
		for container := range workload.PodTemplate().Get("spec", list).Items() {
			for key, field := range container.Fields() {
				if key != "image" && key != "resources" && key != "securityContext" {
					field.Walk(search)
				}
			}
		}
	}
	for _, ref := range scope.ReferencesOf(workload) {
		for _, target := range ref.Targets {
			if target.GroupKind == kinds.ConfigMap {
				target.Get("data").Walk(search)
			}
		}
	}
	return found
}
