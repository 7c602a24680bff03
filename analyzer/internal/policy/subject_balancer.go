package policy

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/traffic"
	"github.com/klint-dev/klint/analyzer/internal/traffic/balancer"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// balancerInput is an Ingress or a Service that the AWS Load Balancer Controller takes.
// policies/alb_annotation.rego describes its form.
type balancerInput struct {
	objectInput
	member   *balancer.Member
	group    groupFacts
	backends []albBackend
}

type albBackend struct {
	traffic.Backend
	// first marks one of the Ingresses that share the Service. The Service's own annotations are judged with that one.
	first bool
}

type groupFacts struct {
	Explicit          bool `json:"explicit"`
	HasSecurityGroups bool `json:"hasSecurityGroups"`
	HasRedirect       bool `json:"hasRedirect"`
	HasFrontend       bool `json:"hasFrontend"`
	// HTTPSPorts is nil if some member's ports are not known.
	HTTPSPorts []int64 `json:"httpsPorts"`
}

func balancerInputs(pass rule.Pass) (inputs []input) {
	byObject := map[*object.Object]*balancerInput{}
	add := func(m *balancer.Member, group groupFacts) {
		byObject[m.Object] = &balancerInput{objectInput: objectInput{m.Object}, member: m, group: group}
		inputs = append(inputs, byObject[m.Object])
	}
	for _, b := range balancer.In(pass.Graph) {
		if b.Behind == nil {
			group := factsOf(b)
			for _, m := range b.Members {
				add(m, group)
			}
		}
	}
	// An Ingress whose group has an invalid name is a member of nothing.
	for _, ingress := range pass.Graph.OfKind(kinds.Ingress) {
		if byObject[ingress] == nil && ingress.Role == object.Whole &&
			ingress.Annotation(traffic.ALBPrefix+balancer.GroupAnnotation) != nil {
			if class := traffic.ClassOf(pass.Graph, ingress); class.Controller == traffic.ALB {
				add(balancer.Annotated(ingress, class), groupFacts{Explicit: true})
			}
		}
	}
	if len(inputs) == 0 {
		return nil
	}
	seen := map[[2]*object.Object]bool{}
	for _, backend := range traffic.Backends(pass.Graph) {
		pair, service := [2]*object.Object{backend.Reference.From, backend.Service}, [2]*object.Object{backend.Service}
		if in := byObject[pair[0]]; in != nil && !seen[pair] {
			in.backends = append(in.backends, albBackend{backend, !seen[service] && backend.Service.Role == object.Whole})
			seen[pair] = true
			seen[service] = true
		}
	}
	return inputs
}

func factsOf(b *balancer.Balancer) groupFacts {
	facts := groupFacts{
		b.Explicit,
		b.Sets(balancer.SecurityGroups),
		b.Sets(balancer.SSLRedirect),
		b.HasFrontend(),
		[]int64{},
	}
	for _, m := range b.Members {
		listeners := m.Listeners()
		if listeners == nil {
			facts.HTTPSPorts = nil
			break
		}
		facts.HTTPSPorts = append(facts.HTTPSPorts, httpsPorts(listeners)...)
	}
	slices.Sort(facts.HTTPSPorts)
	facts.HTTPSPorts = slices.Compact(facts.HTTPSPorts)
	return facts
}

func httpsPorts(listeners balancer.Listeners) []int64 {
	if listeners == nil {
		return nil
	}
	ports := []int64{}
	for port, protocol := range listeners {
		if protocol == balancer.HTTPS {
			ports = append(ports, port)
		}
	}
	return ports
}

func (in *balancerInput) term() *ast.Term {
	backends := make([]*ast.Term, len(in.backends))
	for i, backend := range in.backends {
		fields := annotatedItems(balancer.Annotated(backend.Service, in.member.Class), "backends", i)
		backends[i] = ast.ObjectTerm(append(fields,
			item("first", ast.BooleanTerm(backend.first)),
			textItem("name", backend.Service.Name),
			item("ports", inputTerm(backend.Service.Get("spec", "ports"))),
			item("settings", dataTerm(backend.Controller.Settings)),
		)...)
	}
	fields := append(annotatedItems(in.member), item("backends", ast.ArrayTerm(backends...)))
	if in.GroupKind == kinds.Ingress {
		fields = append(
			fields,
			item("spec", inputTerm(in.Get("spec"))),
			item("group", dataTerm(in.group)),
			item("routes", dataTerm(routesOf(in.Object))),
			item("listeners", dataTerm(map[string][]int64{"httpsPorts": httpsPorts(in.member.Listeners())})),
			item("autoMode", ast.BooleanTerm(in.member.Class.AutoMode)),
		)
	}
	return ast.ObjectTerm(fields...)
}

// annotationFacts is one annotation as the policy sees it.
type annotationFacts struct {
	Name   string `json:"name"`
	Family string `json:"family"`
	Owner  string `json:"owner"`
	Path   []any  `json:"path"`
	// Text is quoted, and null like Value where the value is not to be judged.
	Text          *string `json:"text"`
	Value         any     `json:"value"`
	Problem       string  `json:"problem,omitempty"`
	Meant         string  `json:"meant,omitempty"`
	OnService     bool    `json:"onService"`
	NotInAutoMode bool    `json:"notInAutoMode"`
}

func annotatedItems(m *balancer.Member, at ...any) [][2]*ast.Term {
	pathTo := func(key string) []any { return append(slices.Clip(at), "metadata", "annotations", key) }
	annotations := map[string]annotationFacts{}
	for _, s := range m.Annotations {
		_, name, _ := strings.Cut(s.Node.Key(), "/")
		facts := annotationFacts{
			Name:          name,
			Family:        s.Spec.Name,
			Owner:         m.String(),
			Path:          pathTo(s.Node.Key()),
			OnService:     s.OnService,
			NotInAutoMode: s.NotInAutoMode,
		}
		if !m.Overridden(s) && (s.Value != nil || s.Problem != nil) {
			facts.Text = new(fmt.Sprintf("%q", s.Node))
			facts.Value = s.Value
			facts.Meant = s.Meant()
			if s.Problem != nil {
				facts.Problem = s.Problem.Error()
			}
		}
		annotations[name] = facts
	}
	strays := []map[string]any{}
	if m.GroupKind == kinds.Ingress || len(at) > 0 {
		for _, stray := range m.UnknownAnnotations() {
			strays = append(strays, map[string]any{"key": stray.Key, "meant": stray.Meant, "alike": stray.Alike, "path": pathTo(stray.Key)})
		}
	}
	return [][2]*ast.Term{
		textItem("object", m.String()), item("annotations", dataTerm(annotations)), item("strays", dataTerm(strays)),
		item("annotationsKnown", ast.BooleanTerm(!m.Get("metadata", "annotations").IsUnknown())),
	}
}

// routes are the names that an Ingress's backends give.
type routes struct {
	Services []string `json:"services"`
	Actions  []string `json:"actions"`
	// Misspelt are the actions that a backend only just fails to name, which orphaned-backend reports.
	Misspelt []string `json:"misspelt"`
	Known    bool     `json:"known"`
}

func routesOf(ingress *object.Object) routes {
	found := routes{[]string{}, []string{}, []string{}, true}
	ingress.Get("spec").Walk(func(node *value.Node) bool {
		open := node.IsUnknown() || node.IsSecret() || value.HasFillInMarker(node.Str())
		switch node.Key() {
		case "tls", "host", "path", "pathType", "ingressClassName", "number":
			return false
		case "serviceName":
			found.Services = append(found.Services, node.Str())
		case "service":
			found.Services = append(found.Services, node.Get("name").Str())
		}
		found.Known = found.Known && !open
		return true
	})
	for _, name := range graph.Actions(ingress) {
		found.Actions = append(found.Actions, name.Str())
		if ingress.Annotation(graph.ActionPrefix+name.Str()) != nil {
			continue
		}
		for key := range ingress.Get("metadata", "annotations").Fields() {
			if defined, isAction := strings.CutPrefix(key, graph.ActionPrefix); isAction && nearmiss.Typo(defined, name.Str()) {
				found.Misspelt = append(found.Misspelt, defined)
			}
		}
	}
	return found
}

// dataTerm converts Go data by way of JSON. It leaves out null fields, so that a rule which asks for one is undefined.
func dataTerm(data any) *ast.Term {
	var plain any
	text, _ := json.Marshal(data) // The data holds only maps, lists and scalars.
	decoder := json.NewDecoder(strings.NewReader(string(text)))
	decoder.UseNumber()
	_ = decoder.Decode(&plain)
	return ast.NewTerm(ast.MustInterfaceToValue(withoutNulls(plain)))
}

func withoutNulls(plain any) any {
	switch plain := plain.(type) {
	case map[string]any:
		for key, field := range plain {
			if withoutNulls(field) == nil {
				delete(plain, key)
			}
		}
	case []any:
		for _, member := range plain {
			withoutNulls(member)
		}
	}
	return plain
}

// locate takes a path into the member, or one that starts with "backends" and an index.
// A last step "@key" blames the key.
func (in *balancerInput) locate(r result) (finding.Finding, bool) {
	blamed := in.Object
	path, onKey := strings.CutSuffix(r.path, `["@key"]`)
	if rest, inBackend := below(path, "backends"); inBackend {
		digits, rest, _ := strings.Cut(rest[1:], "]")
		index, _ := strconv.Atoi(digits)
		blamed = in.backends[index].Service
		path = rest
	}
	fault, known := r.fault(blamed.Root, path)
	fault.Object = blamed
	fault.OnKey = onKey
	return r.finding(fault), (known || onKey) && blamed.Role == object.Whole
}
