package graph

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Ports are the ports that some Services or containers declare.
type Ports struct {
	Declared []*value.Node
	// Vague means that there may be others: a value is unknown or malformed, or an object is not all there.
	Vague bool
	// index is nil where there are only a few ports.
	index *portIndex
}

// portIndex answers questions about the ports of many objects without going through them all.
type portIndex struct {
	// distinct and byName hold only the first of several equal ports.
	distinct []*value.Node
	byName   map[string][]*value.Node
	byNumber map[int64]*value.Node
	listed   lazy.Map[string, string]
}

func (p Ports) indexed() Ports {
	if len(p.Declared) <= smallGroup {
		return p
	}
	type identity struct {
		name, protocol, target string
		targetKind             value.Kind
		number                 int64
	}
	p.index = &portIndex{byName: map[string][]*value.Node{}, byNumber: map[int64]*value.Node{}}
	seen := map[identity]bool{}
	for _, port := range p.Declared {
		target := port.Get("targetPort")
		id := identity{port.Get("name").Str(), Protocol(port), target.Text(), target.Kind(), Number(port)}
		if seen[id] {
			continue
		}
		seen[id] = true
		p.index.distinct = append(p.index.distinct, port)
		p.index.byName[id.name] = append(p.index.byName[id.name], port)
		p.index.byNumber[id.number] = cmp.Or(p.index.byNumber[id.number], port)
	}
	return p
}

func (p *Ports) add(list *value.Node, numberKey string) {
	p.Vague = p.Vague || list.IsSet() && list.Kind() != value.List
	for port := range list.Items() {
		_, isNumber := port.Get(numberKey).Int()
		name := port.Get("name")
		malformed := !isNumber || name.IsSet() && name.Kind() != value.String
		p.Vague = p.Vague || malformed || !IsKnown(name) || !IsKnown(port.Get("protocol"))
		p.Declared = append(p.Declared, port)
	}
}

// ServicePorts collects the ports of Services.
func (s *Scope) ServicePorts(services []*object.Object) Ports {
	return s.servicePorts.Get(services, struct{}{}, func() Ports { return servicePorts(services).indexed() })
}

func servicePorts(services []*object.Object) Ports {
	var ports Ports
	for _, service := range services {
		isItsRest := func(other *object.Object) bool { return other != service && other.Key() == service.Key() }
		onlyAPatch := service.Role == object.Fragment && !slices.ContainsFunc(services, isItsRest)
		ports.Vague = ports.Vague || service.Role == object.Opaque || onlyAPatch
		ports.add(object.FieldOrTypo(service.Get("spec"), "ports"), "port")
	}
	return ports
}

// ContainerPorts collects the ports of one container.
func ContainerPorts(container *value.Node) Ports {
	var ports Ports
	ports.add(object.FieldOrTypo(container, "ports"), "containerPort")
	return ports
}

// PodPorts collects the ports of workloads' running containers: the ordinary ones, and init containers that restart.
func (s *Scope) PodPorts(workloads []*object.Object) Ports {
	return s.podPorts.Get(workloads, struct{}{}, func() Ports { return podPorts(workloads).indexed() })
}

func podPorts(workloads []*object.Object) Ports {
	var ports Ports
	for _, workload := range workloads {
		spec := workload.PodTemplate().Get("spec")
		containers := spec.Get("containers")
		unreadable := containers.Kind() != value.List || spec.Get("initContainers").IsUnknown()
		ports.Vague = ports.Vague || showsTooLittle(workload) || unreadable
		for container := range containers.Items() {
			injected := registry.IsInjectedImage(container.Get("image").Str())
			ports.Vague = ports.Vague || injected || container.Kind() != value.Map
			ports.add(object.FieldOrTypo(container, "ports"), "containerPort")
		}
		for container := range spec.Get("initContainers").Items() {
			if container.Get("restartPolicy").Str() == "Always" {
				ports.add(object.FieldOrTypo(container, "ports"), "containerPort")
			}
		}
	}
	return ports
}

// Number is a Service port's or a container port's number.
func Number(port *value.Node) int64 {
	number, _ := cmp.Or(port.Get("containerPort"), port.Get("port")).Int()
	return number
}

// Protocol is TCP where a port states none.
func Protocol(port *value.Node) string {
	return strings.ToUpper(cmp.Or(port.Get("protocol").Str(), "TCP"))
}

// Named returns the first port with this name, or nil.
func (p Ports) Named(name string) *value.Node {
	return p.NamedWhere(name, func(*value.Node) bool { return true })
}

// NamedWhere returns the first port with this name that fits, or nil.
func (p Ports) NamedWhere(name string, fits func(*value.Node) bool) *value.Node {
	candidates := p.Declared
	if p.index != nil {
		candidates = p.index.byName[name]
	}
	return pick.FirstWhere(candidates, func(port *value.Node) bool { return port.Get("name").Str() == name && fits(port) })
}

// Numbered returns the port with this number, or nil.
func (p Ports) Numbered(number int64) *value.Node {
	if p.index != nil {
		return p.index.byNumber[number]
	}
	return p.Where(func(port *value.Node) bool { return Number(port) == number })
}

// Where returns the first port that fits, or nil. The test may read a port's name, number, protocol and targetPort.
func (p Ports) Where(fits func(*value.Node) bool) *value.Node {
	if p.index != nil {
		return pick.FirstWhere(p.index.distinct, fits)
	}
	return pick.FirstWhere(p.Declared, fits)
}

// String lists the ports for a message: `80 ("http"), 443`.
func (p Ports) String() string { return p.Listed("containerPort") }

// Listed is String for the numbers under another key, such as targetPort. Where that is absent, the port stands in.
func (p Ports) Listed(key string) string {
	if p.index != nil {
		return p.index.listed.Get(key, func() string { return p.list(key) })
	}
	return p.list(key)
}

func (p Ports) list(key string) string {
	const most = 8
	var shown []string
	for _, port := range p.Declared {
		text := fmt.Sprint(cmp.Or(port.Get(key), port.Get("port")))
		if name := port.Get("name"); name.Str() != "" {
			text += fmt.Sprintf(" (%q)", name)
		}
		if len(shown) == most {
			shown = append(shown, "…")
			break
		}
		if !slices.Contains(shown, text) {
			shown = append(shown, text)
		}
	}
	return cmp.Or(strings.Join(shown, ", "), "no port")
}
