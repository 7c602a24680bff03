package kubeconfig

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// inspection compares a kubeconfig with what its loader takes.
type inspection struct {
	root  *value.Node
	flaws []object.Flaw
	// losses are filled in last, since adding a field moves its siblings.
	losses []loss
}

// place is a map with fixed keys, on the way down from the root.
type place struct {
	node    *value.Node
	shape   *shape
	parent  *place
	depth   int
	section object.Section
	index   int
}

// loss is a field that the author meant a map to have.
type loss struct {
	in    *value.Node
	depth int
	field value.Node
}

// read makes a kubeconfig of a parsed map, which it leaves unchanged.
func read(parsed *value.Node) *object.Kubeconfig {
	root := copyOf(parsed, top)
	in := inspection{root: &root}
	in.checkType("kind", "Config")
	in.checkType("apiVersion", "v1")
	in.visit(&root, top, place{})
	slices.SortStableFunc(in.losses, func(a, b loss) int { return b.depth - a.depth })
	for _, lost := range in.losses {
		*lost.in = *lost.in.With(lost.field)
	}
	return &object.Kubeconfig{Root: &root, Flaws: in.flaws}
}

func (in *inspection) checkType(name, want string) {
	if got := in.root.Get(name); got.Str() != "" && got.Str() != want {
		in.refuse(got, fmt.Sprintf("the kubeconfig does not load: its %s is %q, and clients know only %q", name, got, want),
			fmt.Sprintf("Write `%s: %s`.", name, want))
	}
}

func (in *inspection) refuse(node *value.Node, message, help string) {
	in.flaws = append(
		in.flaws,
		object.Flaw{Message: message, Help: help, At: node.Span(), Path: in.root.PathTo(node), Severity: finding.Error},
	)
}

// visit checks a node that lies in the map of a place.
func (in *inspection) visit(node *value.Node, expected *shape, at place) {
	switch {
	case !node.IsSet() || node.IsUnknown() || expected.kind == value.Unknown:
	case node.Kind() != expected.kind:
		in.wrongType(node, expected)
	case expected.keys != nil:
		here := place{node, expected, &at, at.depth + 1, at.section, at.index}
		for name, field := range node.Fields() {
			if below := expected.field(name); below != nil {
				in.visit(field, below, here)
			}
		}
		in.checkKeys(&here)
	case node.Kind() == value.Map:
		for _, field := range node.Fields() {
			in.visit(field, expected.each, at)
		}
	default:
		for i := range node.Len() {
			if section := object.Section(strings.TrimSuffix(node.Key(), "s")); at.shape == top && slices.Contains(object.Sections[:], section) {
				at.section, at.index = section, i
			}
			in.visit(node.Index(i), expected.each, at)
		}
	}
}

func (in *inspection) wrongType(node *value.Node, expected *shape) {
	help := fmt.Sprintf("Write a %s here.", expected.kind)
	switch got := node.Kind(); {
	case expected.kind == value.List && got == value.Map:
		help = "Start each entry with a dash, even if there is only one."
	case expected.kind == value.List:
		help = "Write a list, with one item for each word or entry."
	case expected.kind == value.Bool:
		help = "Write true or false, without quotes."
	case expected.kind == value.String && got != value.Map && got != value.List:
		help = "Put the value in quotes."
	}
	article := "a"
	if node.Kind() == value.Int {
		article = "an"
	}
	in.refuse(node, fmt.Sprintf("the kubeconfig does not load: %s is %s %s, where a %s is due",
		in.root.PathTo(node).Exact, article, node.Kind(), expected.kind), help)
	if expected.kind != value.String {
		// What stands in place of a map or a list may be a credential.
		node.MarkSecret()
	}
	*node = unknownFor(node.Key(), node)
}

// unknownFor stands in for a value that the loader does not get. It keeps the text, so that names still match.
func unknownFor(name string, written *value.Node) value.Node {
	unknown := value.Field(name, written.KeySpan(), value.NewScalar(value.Unknown, written.Text(), written.ValueSpan()))
	unknown.MoveTo(written)
	if written.IsSecret() {
		unknown.MarkSecret()
	}
	return unknown
}
