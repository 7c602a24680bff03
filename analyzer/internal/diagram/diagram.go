// Package diagram lays the reference graph out for people: from load balancers to workloads and providers.
package diagram

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
)

// Diagram is what `klint graph` draws. Its JSON form is a promise to users.
type Diagram struct {
	Version int     `json:"version"`
	Nodes   []*Node `json:"nodes"`
	Edges   []*Edge `json:"edges"`

	// leftOut counts the nodes that were dropped for having no edge.
	leftOut int
}

// The kinds of node that are no Kubernetes object.
const (
	LoadBalancer = "LoadBalancer"
	Provider     = "Provider"
	// Repository is a source that an Argo CD Application names by its address.
	Repository = "Repository"
)

// Node is an object, a load balancer, a provider or a repository, or the place of one that is absent.
type Node struct {
	// ID is Kind/namespace/name, with a #number where several units have such an object.
	ID        string `json:"id"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace"`
	// Name is the selector, for what a selector did not find.
	Name string `json:"name"`
	// Detail is a Service's type, or a load balancer's type and name.
	Detail string `json:"detail"`
	// Status is "defined", or the status of the references to it.
	Status string `json:"status"`
	Unit   string `json:"unit"`
	File   string `json:"file"`
	Line   int    `json:"line"`

	// isProvider tells the provider of a stack from the objects of that kind, which Flux and Crossplane have.
	isProvider bool
}

const defined = "defined"

// Edge is one reference.
type Edge struct {
	From string `json:"from"`
	To   string `json:"to"`
	// Label is the route and port, or else what the referrer does with its target.
	Label  string `json:"label"`
	Status string `json:"status"`
	// Broken marks an edge with an error or a warning, of which Rule and Message tell.
	Broken  bool   `json:"broken"`
	Rule    string `json:"rule"`
	Message string `json:"message"`
}

func (n *Node) title() string {
	name := n.Name
	if n.Namespace != "" {
		name = n.Namespace + "/" + name
	}
	return n.Kind + " " + name
}

// rank orders nodes along the way of a request.
func (n *Node) rank() int {
	switch {
	case n.Kind == LoadBalancer:
		return 0
	case n.Kind == "Ingress" || strings.Contains(n.Kind, "Route"):
		return 1
	case n.Kind == "Service":
		return 2
	case n.isProvider:
		return 4
	}
	return 3
}

func (d *Diagram) sort() {
	slices.SortStableFunc(d.Nodes, func(a, b *Node) int {
		return cmp.Or(cmp.Compare(a.Unit, b.Unit), cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.ID, b.ID))
	})
}

func (d *Diagram) byID() map[string]*Node {
	nodes := make(map[string]*Node, len(d.Nodes))
	for _, node := range d.Nodes {
		nodes[node.ID] = node
	}
	return nodes
}

// LeaveOutUnconnected drops the nodes that have no edge, which on a large repository are most of them.
func (d *Diagram) LeaveOutUnconnected() {
	connected := map[string]bool{}
	for _, edge := range d.Edges {
		connected[edge.From] = true
		connected[edge.To] = true
	}
	all := len(d.Nodes)
	d.Nodes = slices.DeleteFunc(d.Nodes, func(node *Node) bool { return !connected[node.ID] })
	d.leftOut = all - len(d.Nodes)
}

// Focus keeps the nodes named KIND/NAME or KIND/NAMESPACE/NAME, and their direct neighbours.
func (d *Diagram) Focus(name string) error {
	kind, rest, ok := strings.Cut(name, "/")
	if !ok || kind == "" || rest == "" {
		return fmt.Errorf("--focus takes KIND/NAME or KIND/NAMESPACE/NAME, not %q", name)
	}
	focused := map[string]bool{}
	var known []string
	for _, node := range d.Nodes {
		if strings.EqualFold(node.Kind, kind) && (rest == node.Name || rest == node.Namespace+"/"+node.Name) {
			focused[node.ID] = true
		}
		known = append(known, node.Kind+"/"+node.Name)
	}
	if len(focused) == 0 {
		if nearest, ok := nearmiss.Nearest(name, known); ok {
			return fmt.Errorf("the input has no %s; did you mean %s?", name, nearest)
		}
		return fmt.Errorf("the input has no %s", name)
	}
	d.Edges = slices.DeleteFunc(d.Edges, func(edge *Edge) bool { return !focused[edge.From] && !focused[edge.To] })
	for _, edge := range d.Edges {
		focused[edge.From] = true
		focused[edge.To] = true
	}
	d.Nodes = slices.DeleteFunc(d.Nodes, func(node *Node) bool { return !focused[node.ID] })
	return nil
}
