package backends

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var targetPort = rule.Rule{
	ID: "target-port", Severity: finding.Error,
	Summary: "A Service's targetPort that its pods do not offer.",
	Check: func(pass *rule.Pass) {
		var hints graph.PerGroup[struct{}, portHints]
		served := sync.OnceValue(func() servedPorts { return servedPortsOf(pass.Graph) })
		for ref := range pass.Graph.ReferencesFor("orphaned-service") {
			if len(ref.Targets) == 0 || ref.Open {
				continue
			}
			if pods := pass.Graph.PodPorts(ref.Targets); !pods.Vague {
				checkNamedTargets(pass, ref, pods)
				checkNumberedTargets(pass, ref, pods, &hints, served)
			}
		}
	},
}

func checkNamedTargets(pass *rule.Pass, ref *graph.Reference, pods graph.Ports) {
	for port := range ref.From.Get("spec", "ports").Items() {
		target := port.Get("targetPort")
		name := target.Str()
		_, err := strconv.Atoi(name)
		if name == "" || err == nil || value.HasFillInMarker(name) || registry.IsInjectedPort(name) || port.Get("protocol").IsUnknown() {
			continue
		}
		sameProtocol := func(own *value.Node) bool { return graph.Protocol(own) == graph.Protocol(port) }
		if pods.NamedWhere(name, sameProtocol) != nil {
			continue
		}
		fault := rule.Fault{
			Object:  ref.From,
			At:      target,
			Related: []source.Related{ref.Targets[0].Related()},
			Message: fmt.Sprintf(
				"%s forwards to a port named %q, which the pods of %s do not have, so that port gets no endpoints",
				ref.From, target, ref.Targets[0],
			),
			Help: fmt.Sprintf("The pods declare %s: use one of those, or give a container port this name.", pods),
		}
		if len(pods.Declared) == 0 {
			fault.Help = "The pods declare no port: add a container port with this name, or use the number."
		} else if namesake := pods.Named(name); namesake != nil {
			fault.Help = fmt.Sprintf(
				"The pods' port of that name is %s, and the Service's is %s: give both one protocol.",
				graph.Protocol(namesake), graph.Protocol(port),
			)
		}
		pass.Report(fault)
	}
}

// checkNumberedTargets is wary, since traffic reaches a port whether or not a container declares it.
func checkNumberedTargets(
	pass *rule.Pass, ref *graph.Reference, pods graph.Ports, known *graph.PerGroup[struct{}, portHints], served func() servedPorts,
) {
	var undeclared []*value.Node
	for port := range ref.From.Get("spec", "ports").Items() {
		target := targetOf(port)
		number, isNumber := target.Int()
		if !isNumber || len(pods.Declared) == 0 || pods.Numbered(number) != nil {
			return
		}
		undeclared = append(undeclared, target)
	}
	if len(undeclared) == 0 {
		return
	}
	hints := known.Get(ref.Targets, struct{}{}, func() portHints { return hintsOf(pass.Graph, ref.Targets) })
	severity := finding.Warning
	// Clients of a headless Service dial the pods themselves, so its port is often a dummy.
	if ref.From.Get("spec", "clusterIP").Str() == "None" || hints.mainHasNoPort {
		severity = finding.Note
	}
	// A slip leaves the port that was meant without a Service. Where none is left, this one is for a further port,
	// unless it may only have forgotten its targetPort.
	isImplied := func(target *value.Node) bool { return target.Key() == "port" }
	isUnserved := func(port *value.Node) bool { return !served().has(ref.Targets, port) }
	if !slices.ContainsFunc(undeclared, isImplied) && pods.Where(isUnserved) == nil {
		severity = finding.Note
	}
	for _, target := range undeclared {
		if number, _ := target.Int(); hints.numbers[strconv.FormatInt(number, 10)] {
			continue
		}
		pass.Report(rule.Fault{
			Severity: severity, Object: ref.From, At: target, Related: []source.Related{ref.Targets[0].Related()},
			Message: fmt.Sprintf("%s forwards to port %s, but the pods of %s declare only %s",
				ref.From, target, ref.Targets[0], pods),
			Help: "Set targetPort to the port on which the container listens, or declare this one if it does listen there.",
		})
	}
}

func targetOf(port *value.Node) *value.Node {
	target := object.FieldOrTypo(port, "targetPort")
	if number, isNumber := target.Int(); !target.IsSet() || isNumber && number == 0 {
		return port.Get("port")
	}
	return target
}

// servedPorts holds the names and numbers that a unit's Services forward to, with the pods that each selects.
type servedPorts map[servedPort]bool

type servedPort struct {
	// first stands for all the workloads that the Service selects.
	first  *object.Object
	target string
}

func servedPortsOf(scope *graph.Scope) servedPorts {
	served := servedPorts{}
	for ref := range scope.ReferencesFor("orphaned-service") {
		for port := range ref.From.Get("spec", "ports").Items() {
			if target := targetOf(port).Text(); target != "" && len(ref.Targets) > 0 {
				served[servedPort{ref.Targets[0], target}] = true
			}
		}
	}
	return served
}

func (s servedPorts) has(workloads []*object.Object, port *value.Node) bool {
	return s[servedPort{workloads[0], port.Get("name").Text()}] || s[servedPort{workloads[0], port.Get("containerPort").Text()}]
}

// portHints are the signs that some workloads listen on a port which they do not declare.
type portHints struct {
	// numbers are those in their arguments, variables and probes, and in the ConfigMaps that they read.
	numbers map[string]bool
	// mainHasNoPort means that the declared ports are only a sidecar's or another workload's.
	mainHasNoPort bool
}

func hintsOf(scope *graph.Scope, workloads []*object.Object) portHints {
	hints := portHints{numbers: map[string]bool{}}
	searched := map[graph.Group]bool{}
	for _, workload := range workloads {
		spec := workload.PodTemplate().Get("spec")
		if object.FieldOrTypo(spec.Get("containers").Index(0), "ports").Len() == 0 {
			hints.mainHasNoPort = true
		}
		hints.addContainers(spec.Get("containers"))
		hints.addContainers(spec.Get("initContainers"))
		for _, ref := range scope.ReferencesOf(workload) {
			group := graph.GroupOf(ref.Targets)
			if ref.GroupKind != kinds.ConfigMap || searched[group] {
				continue
			}
			searched[group] = true
			for _, configMap := range ref.Targets {
				hints.addNumbers(configMap.Get("data"))
			}
		}
	}
	return hints
}

func (h portHints) addContainers(containers *value.Node) {
	for container := range containers.Items() {
		for key, field := range container.Fields() {
			if key != "image" && key != "resources" && key != "securityContext" {
				h.addNumbers(field)
			}
		}
	}
}

func (h portHints) addNumbers(root *value.Node) {
	root.Walk(func(node *value.Node) bool {
		for digits := range strings.FieldsFuncSeq(node.Text(), func(r rune) bool { return !unicode.IsDigit(r) }) {
			h.numbers[digits] = true
		}
		return true
	})
}
