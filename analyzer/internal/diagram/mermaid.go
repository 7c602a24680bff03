package diagram

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// WriteMermaid draws the diagram as a flowchart. Objects are boxed by namespace and provider, so that
// one line from each box stands for all the healthy edges to that provider.
func (d *Diagram) WriteMermaid(out io.Writer) {
	nodes, names := d.byID(), make(map[string]string, len(d.Nodes))
	for i, node := range d.Nodes {
		names[node.ID] = "n" + strconv.Itoa(i)
	}
	providerOf := map[string]string{}
	var drawn []*Edge
	for _, edge := range d.Edges {
		if nodes[edge.To].isProvider && !edge.Broken {
			providerOf[edge.From] = edge.To
		} else {
			drawn = append(drawn, edge)
		}
	}
	fmt.Fprintln(out, "flowchart LR")
	if d.leftOut > 0 {
		fmt.Fprintf(out, "  %%%% %s\n", d.describeLeftOut())
	}
	boxes := d.boxes(providerOf)
	for i, group := range boxes {
		group.write(out, "box"+strconv.Itoa(i), names)
	}
	var broken []string
	for i, edge := range drawn {
		arrow, label := "-->", edge.Label
		switch {
		case edge.Broken:
			arrow = "--x"
			label = "✗ " + edge.Rule
			broken = append(broken, strconv.Itoa(i))
		case edge.Status == string(graph.Undecidable):
			arrow = "-.->"
		}
		fmt.Fprintf(out, "  %s %s|\"%s\"| %s\n", names[edge.From], arrow, escape(label), names[edge.To])
	}
	for i, group := range boxes {
		if group.provider != "" {
			fmt.Fprintf(out, "  box%d -.-|\"through\"| %s\n", i, names[group.provider])
		}
	}
	d.alignBoxes(out, boxes, names)
	if len(broken) > 0 {
		fmt.Fprintf(out, "  linkStyle %s stroke:#d1242f,stroke-width:3px,color:#d1242f\n", strings.Join(broken, ","))
	}
	fmt.Fprintln(out, "  classDef missing fill:#ffebe9,stroke:#d1242f,color:#82071e")
	fmt.Fprintln(out, "  classDef undecidable fill:none,stroke:#888,stroke-dasharray:4")
}

// alignBoxes ties each box that no edge enters to a load balancer, with an invisible link. Mermaid would
// otherwise put it in the load balancers' column, which doubles the width and hides their edges.
func (d *Diagram) alignBoxes(out io.Writer, boxes []*box, names map[string]string) {
	anchor := slices.IndexFunc(d.Nodes, func(node *Node) bool { return node.Kind == LoadBalancer })
	if anchor < 0 {
		return
	}
	boxOf, entered := map[string]*box{}, map[*box]bool{}
	for _, group := range boxes {
		for _, node := range group.nodes {
			boxOf[node.ID] = group
		}
	}
	for _, edge := range d.Edges {
		if boxOf[edge.From] != boxOf[edge.To] {
			entered[boxOf[edge.To]] = true
		}
	}
	for _, group := range boxes {
		if group.place != (place{}) && !entered[group] {
			fmt.Fprintf(out, "  %s ~~~ %s\n", names[d.Nodes[anchor].ID], names[group.nodes[0].ID])
		}
	}
}

type place struct{ unit, namespace, provider string }

type box struct {
	place
	title string
	nodes []*Node
}

// places gives each node its box. The zero place, that of load balancers and providers, is outside every box.
func (d *Diagram) places(providerOf map[string]string) map[string]place {
	nodes, places := d.byID(), map[string]place{}
	for _, node := range d.Nodes {
		if node.Namespace != "" || providerOf[node.ID] != "" {
			places[node.ID] = place{node.Unit, node.Namespace, providerOf[node.ID]}
		}
	}
	for _, edge := range d.Edges {
		// An absent target has no provider, and would get a second box for its namespace.
		if from, to := nodes[edge.From], nodes[edge.To]; to.File == "" && to.Namespace != "" &&
			to.Namespace == from.Namespace {
			places[to.ID] = places[from.ID]
		}
	}
	return places
}

func (d *Diagram) boxes(providerOf map[string]string) []*box {
	var boxes []*box
	byPlace, units := map[place]*box{}, map[string]bool{}
	places := d.places(providerOf)
	for _, node := range d.Nodes {
		at := places[node.ID]
		if byPlace[at] == nil {
			byPlace[at] = &box{place: at, title: at.namespace}
			boxes = append(boxes, byPlace[at])
		}
		byPlace[at].nodes = append(byPlace[at].nodes, node)
		if at.unit != "" {
			units[at.unit] = true
		}
	}
	for _, group := range boxes {
		if group.title == "" {
			group.title = "cluster-wide"
		}
		if len(units) > 1 {
			group.title += " in " + group.unit
		}
	}
	return boxes
}

func (b *box) write(out io.Writer, name string, names map[string]string) {
	margin := "  "
	if b.place != (place{}) {
		fmt.Fprintf(out, "  subgraph %s[\"%s\"]\n    direction LR\n", name, escape(b.title))
		defer fmt.Fprintln(out, "  end")
		margin = "    "
	}
	for _, node := range b.nodes {
		opening, closing := "[", "]"
		switch {
		case node.Kind == LoadBalancer, node.isProvider:
			opening = "{{"
			closing = "}}"
		case node.Kind == "Service":
			opening = "(["
			closing = "])"
		}
		text := escape(node.Kind) + "<br>" + escape(node.Name)
		if node.Detail != "" {
			text += "<br>" + escape(node.Detail)
		}
		if node.Status == string(graph.Missing) || node.Status == string(graph.Undecidable) {
			closing += ":::" + node.Status
		}
		fmt.Fprintf(out, "%s%s%s\"%s\"%s\n", margin, names[node.ID], opening, text, closing)
	}
}

// escape writes as entities whatever Mermaid, Markdown or HTML could take for markup.
func escape(text string) string {
	var escaped strings.Builder
	for i, r := range source.Printable(text) {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '✗' || strings.ContainsRune(" /,=", r) ||
			i > 0 && (r == '-' || r == '.') {
			escaped.WriteRune(r)
		} else {
			fmt.Fprintf(&escaped, "#%d;", r)
		}
	}
	return escaped.String()
}
