package diagram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/traffic"
	"github.com/klint-dev/klint/analyzer/internal/traffic/balancer"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Input is what is drawn.
type Input struct {
	Graph *graph.Graph
	// Objects are those that the user asked for. What they refer to is drawn too.
	Objects []*object.Object
	// Balancers are drawn where one of their members is.
	Balancers []*balancer.Balancer
	// Findings tell which edges are broken, so that the picture agrees with `klint check`.
	Findings []finding.Finding
	// Shown names a file as reports do.
	Shown func(string) string
}

type builder struct {
	Input
	diagram  *Diagram
	objects  map[*object.Object]*Node
	shared   map[Node]*Node
	taken    map[string]int
	edges    map[[2]string][]*Edge
	findings map[string][]finding.Finding
	secrets  map[*object.Unit]*secret.Set
}

// Build draws the input.
func Build(input Input) *Diagram {
	b := builder{
		Input:    input,
		diagram:  &Diagram{Version: 1, Nodes: []*Node{}, Edges: []*Edge{}},
		objects:  map[*object.Object]*Node{},
		shared:   map[Node]*Node{},
		taken:    map[string]int{},
		edges:    map[[2]string][]*Edge{},
		findings: map[string][]finding.Finding{},
		secrets:  map[*object.Unit]*secret.Set{},
	}
	for _, found := range input.Findings {
		if found.Severity > finding.Note {
			b.findings[found.Object] = append(b.findings[found.Object], found)
		}
	}
	for _, o := range input.Objects {
		b.object(o)
	}
	for _, made := range input.Balancers {
		if slices.ContainsFunc(made.Members, func(member *balancer.Member) bool { return b.objects[member.Object] != nil }) {
			b.serve(made)
		}
	}
	lost := b.lostProviders()
	for _, o := range input.Objects {
		for _, ref := range input.Graph.Scope(o.Unit).ReferencesOf(o) {
			b.reference(ref)
		}
		b.repositories(o)
		b.provider(o, lost)
	}
	b.diagram.sort()
	return b.diagram
}

// scrub masks the secrets of an object's unit.
func (b *builder) scrub(o *object.Object, text string) string {
	if b.secrets[o.Unit] == nil && o.Unit != nil {
		b.secrets[o.Unit] = o.Unit.Secrets()
	}
	return b.secrets[o.Unit].Scrub(text)
}

// findingsOf goes by the name that findings give an object, which is scrubbed.
func (b *builder) findingsOf(o *object.Object) []finding.Finding {
	return b.findings[b.scrub(o, o.ID())]
}

// add returns the node with this content, which is new the first time. Its text comes from the given object.
func (b *builder) add(from *object.Object, content Node) *Node {
	if b.shared[content] == nil {
		node := content
		for _, text := range []*string{&node.Kind, &node.Namespace, &node.Name, &node.Detail} {
			*text = b.scrub(from, *text)
		}
		node.ID = object.Key{GroupKind: kinds.GroupKind{Kind: node.Kind}, Namespace: node.Namespace, Name: node.Name}.String()
		b.taken[node.ID]++
		if b.taken[node.ID] > 1 {
			node.ID += fmt.Sprintf("#%d", b.taken[node.ID])
		}
		b.shared[content] = &node
		b.diagram.Nodes = append(b.diagram.Nodes, &node)
	}
	return b.shared[content]
}

func (b *builder) object(o *object.Object) *Node {
	if b.objects[o] != nil {
		return b.objects[o]
	}
	_, name, _ := strings.Cut(o.String(), " ")
	content := Node{Kind: o.Kind, Namespace: o.Namespace, Name: strings.TrimPrefix(name, o.Namespace+"/"), Status: defined}
	if o.Role != object.Whole {
		content.Status = string(graph.External)
	}
	if o.Unit != nil {
		content.Unit = o.Unit.Name
		content.File = b.Shown(o.Span().File())
		content.Line = o.Span().Line
	}
	if o.MadeBy != nil {
		content.Detail = "made from " + o.MadeBy.String()
	} else if o.GroupKind == kinds.Service && traffic.ServiceType(o) != "ClusterIP" {
		content.Detail = traffic.ServiceType(o)
	}
	b.objects[o] = b.add(o, content)
	return b.objects[o]
}

func (b *builder) balancer(made *balancer.Balancer) *Node {
	detail := strings.TrimSpace(made.Scheme + " " + made.Type + " " + made.Name())
	// The place of its first member tells it from another cluster's of the same stack.
	first := made.Members[0]
	return b.add(first.Object, Node{
		Kind: LoadBalancer, Name: cmp.Or(made.Stack, "(unknown group)"), Detail: detail, Status: string(graph.External),
		Unit: first.Unit.Name, File: b.Shown(first.Span().File()), Line: first.Span().Line,
	})
}

func (b *builder) serve(made *balancer.Balancer) {
	edge := Edge{Label: "serves", Status: string(graph.Resolved)}
	if made.Behind != nil {
		b.link(b.balancer(made), b.balancer(made.Behind), edge, nil)
		return
	}
	for _, member := range made.Members {
		b.link(b.balancer(made), b.object(member.Object), edge, b.findingOf(member.Object, "alb-group-conflict", "alb-annotation"))
	}
}

// classKinds are nearly always installed with the cluster, so an absent one would only be clutter.
var classKinds = []string{"IngressClass", "GatewayClass", "StorageClass", "PriorityClass", "RuntimeClass"}

func (b *builder) reference(ref *graph.Reference) {
	from, edge, fault := b.object(ref.From), Edge{
		Label:  b.scrub(ref.From, label(ref)),
		Status: string(ref.Status),
	}, b.faultOf(ref)
	for _, target := range ref.Targets {
		b.link(from, b.object(target), edge, fault)
	}
	// A deployer's source is worth seeing even where Flux's installer makes it.
	isInstalled := ref.Status == graph.External && ref.Edge.Usage == "source"
	if len(ref.Targets) > 0 || fault == nil && !isInstalled && (ref.Severity() == 0 || slices.Contains(classKinds, ref.Kind)) {
		return
	}
	absent := Node{Kind: ref.Kind, Namespace: ref.Namespace, Name: ref.Name, Status: string(ref.Status), Unit: from.Unit}
	if ref.Selector != nil {
		absent.Name = "{" + ref.Selector.String() + "}"
	}
	b.link(from, b.add(ref.From, absent), edge, fault)
}

// repositories draws the sources of an Application, or of an ApplicationSet's template, which are no objects.
func (b *builder) repositories(o *object.Object) {
	spec := o.Get("spec")
	if o.GroupKind == kinds.ApplicationSet {
		spec = spec.Get("template", "spec")
	} else if o.GroupKind != kinds.Application {
		return
	}
	for _, from := range append(slices.Collect(spec.Get("sources").Items()), spec.Get("source")) {
		address := from.Get("repoURL")
		if address.Text() == "" {
			continue
		}
		edge := Edge{Label: "takes its files from", Status: string(graph.External)}
		if part := cmp.Or(from.Get("chart"), from.Get("path")); part.Text() != "" {
			edge.Label = b.scrub(o, fmt.Sprintf("takes %s from", part))
		}
		node := Node{Kind: Repository, Name: source.WithoutLogin(fmt.Sprint(address)), Status: edge.Status, Unit: b.object(o).Unit}
		b.link(b.object(o), b.add(o, node), edge, b.findingAt(o, address))
	}
}

func (b *builder) findingAt(o *object.Object, field *value.Node) *finding.Finding {
	findings := b.findingsOf(o)
	if i := slices.IndexFunc(findings, func(f finding.Finding) bool { return samePlace(field.Span(), f.At) && concerns(f, o) }); i >= 0 {
		return &findings[i]
	}
	return nil
}

func label(ref *graph.Reference) string {
	route := strings.TrimSuffix(strings.TrimPrefix(ref.Verb(), "routes "), " to")
	switch {
	case ref.Port.At == nil:
		return ref.Verb()
	case strings.HasPrefix(route, "/"):
		return route + " :" + strings.Trim(ref.Port.String(), `"`)
	}
	return ref.Verb() + " :" + strings.Trim(ref.Port.String(), `"`)
}

// selectionRules find faults of a selector's edge that lie in other fields than the selector.
var selectionRules = []string{"target-port", "monitor-port"}

func (b *builder) faultOf(ref *graph.Reference) *finding.Finding {
	fields := append(ref.Keys(), ref.At, ref.Port.At, ref.Holder.Get("namespace"), ref.Holder.Get("sectionName"))
	findings := b.findingsOf(ref.From)
	for i, found := range findings {
		inField := slices.ContainsFunc(fields, func(field *value.Node) bool { return field != nil && samePlace(field.Span(), found.At) })
		if concerns(found, ref.From) && (inField || ref.Selector != nil && slices.Contains(selectionRules, found.Rule)) {
			return &findings[i]
		}
	}
	return nil
}

// concerns reports whether a finding is about the object, and not a namesake in another unit.
// A base's finding stands for all
// the overlays that have it, and not for those that do not.
func concerns(found finding.Finding, o *object.Object) bool {
	return found.Root == o.Root || slices.Contains(found.Builds, o.Unit.Name) ||
		len(found.Builds) == 0 && found.At.File() == o.Span().File()
}

func samePlace(a, b source.Span) bool { return a.Compare(b) == 0 }

func (b *builder) findingOf(o *object.Object, rules ...string) *finding.Finding {
	found := b.findingsOf(o)
	i := slices.IndexFunc(found, func(f finding.Finding) bool { return slices.Contains(rules, f.Rule) && concerns(f, o) })
	if i >= 0 {
		return &found[i]
	}
	return nil
}

type providerKey struct {
	unit *object.Unit
	name string
}

// lostProviders gives each missing provider its finding, which stands on only one of the objects that need it.
func (b *builder) lostProviders() map[providerKey]*finding.Finding {
	lost := map[providerKey]*finding.Finding{}
	for _, o := range b.Objects {
		if fault := b.findingOf(o, "missing-provider"); fault != nil && o.Resource != nil {
			lost[providerKey{o.Unit, o.Resource.Provider}] = fault
		}
	}
	return lost
}

func (b *builder) provider(o *object.Object, lost map[providerKey]*finding.Finding) {
	if o.Resource == nil || o.Resource.Provider == "" {
		return
	}
	from, fault := b.object(o), b.findingOf(o, "default-provider")
	node, status := Node{Kind: Provider, Name: o.Resource.Provider, Status: defined, Unit: from.Unit, isProvider: true}, graph.Resolved
	if o.Cluster != nil {
		node.Name = cmp.Or(o.Cluster.Name, node.Name)
	}
	if missing := lost[providerKey{o.Unit, o.Resource.Provider}]; missing != nil {
		node.Status = string(graph.Missing)
		status = graph.Missing
		fault = missing
	}
	b.link(from, b.add(o, node), Edge{Label: "through", Status: string(status)}, fault)
}

// link adds an edge, unless the two nodes have one that says the same.
func (b *builder) link(from, to *Node, edge Edge, fault *finding.Finding) {
	edge.From = from.ID
	edge.To = to.ID
	if fault != nil {
		edge.Broken = true
		edge.Rule = fault.Rule
		edge.Message = fault.Message
	}
	pair := [2]string{from.ID, to.ID}
	if !slices.ContainsFunc(b.edges[pair], func(other *Edge) bool { return *other == edge }) {
		b.edges[pair] = append(b.edges[pair], &edge)
		b.diagram.Edges = append(b.diagram.Edges, &edge)
	}
}
