package diagram

import (
	"fmt"
	"io"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

type treeWriter struct {
	out      io.Writer
	color    bool
	nodes    map[string]*Node
	outgoing map[string][]*Edge
	drawn    map[string]bool
}

// WriteTree draws the diagram for a terminal. Each node's own edges are listed once.
func (d *Diagram) WriteTree(out io.Writer, color bool) {
	w := treeWriter{out, color, d.byID(), map[string][]*Edge{}, map[string]bool{}}
	referred, broken := map[string]bool{}, 0
	for _, edge := range d.Edges {
		w.outgoing[edge.From] = append(w.outgoing[edge.From], edge)
		referred[edge.To] = true
		if edge.Broken {
			broken++
		}
	}
	severalUnits := slices.ContainsFunc(
		d.Nodes,
		func(node *Node) bool { return node.Unit != "" && node.Unit != d.Nodes[len(d.Nodes)-1].Unit },
	)
	unit := ""
	// The second round is for nodes that only a cycle leads to.
	for _, roots := range []bool{true, false} {
		for _, node := range d.Nodes {
			if w.drawn[node.ID] || roots && referred[node.ID] {
				continue
			}
			if severalUnits && node.Unit != unit {
				unit = node.Unit
				fmt.Fprintf(out, "\n# %s\n", source.Printable(unit))
			}
			fmt.Fprintf(out, "● %s\n", describe(node))
			w.below(node, "  ")
		}
	}
	fmt.Fprintf(out, "\nNodes: %d, edges: %d, broken: %d.\n", len(d.Nodes), len(d.Edges), broken)
	if d.leftOut > 0 {
		fmt.Fprintln(out, d.describeLeftOut())
	}
}

func (d *Diagram) describeLeftOut() string {
	return fmt.Sprintf("Left out for having no edge: %d. Pass --all to draw them too.", d.leftOut)
}

func describe(node *Node) string {
	text := node.title()
	switch {
	case node.Detail != "":
		text += " (" + node.Detail + ")"
	case node.Status == string(graph.Missing):
		text += " (missing)"
	case node.Status == string(graph.Undecidable):
		text += " (not in the input)"
	}
	return source.Printable(text)
}

func (w *treeWriter) below(node *Node, margin string) {
	w.drawn[node.ID] = true
	edges := w.outgoing[node.ID]
	for i, edge := range edges {
		branch, next := "├─ ", margin+"│  "
		if i == len(edges)-1 {
			branch = "└─ "
			next = margin + "   "
		}
		target := w.nodes[edge.To]
		line := source.Printable(edge.Label) + " → " + describe(target)
		if edge.Broken {
			line = "✗ " + line + " [" + source.Printable(edge.Rule) + "]"
			if w.color {
				line = "\x1b[1;31m" + line + "\x1b[0m"
			}
		}
		if w.drawn[target.ID] && len(w.outgoing[target.ID]) > 0 {
			line += " (see above)"
		}
		fmt.Fprintln(w.out, margin+branch+line)
		if !w.drawn[target.ID] {
			w.below(target, next)
		}
	}
}
