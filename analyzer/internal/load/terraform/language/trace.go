package language

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Trail is where a value comes from, whether or not it is known.
type Trail struct {
	// Calls are the functions that choose or change it, outermost first. A conditional is "?:", a
	// template "format", and one of several lines "<<".
	Calls []string
	// Reference is what the trail ends at, such as a resource's attribute, and Path the module in which it does.
	Path, Reference string
}

// transparent functions hand on their argument much as it is.
var transparent = []string{"tostring", "trimspace", "chomp", "sensitive", "nonsensitive", "pathexpand"}

// Trace follows an expression, and then the attributes named by rest, through locals, variables and outputs.
func (s *Scope) Trace(expression hclsyntax.Expression, rest ...string) Trail {
	var trail Trail
	var steps hcl.Traversal
	for _, name := range rest {
		steps = append(steps, hcl.TraverseAttr{Name: name})
	}
	// The bound ends a cycle of locals.
	for range 100 {
		switch current := unwrap(expression).(type) {
		case *hclsyntax.ScopeTraversalExpr:
			whole := slices.Concat(current.Traversal, steps)
			next, definition, used := s.definition(whole)
			if definition == nil {
				trail.Path, trail.Reference = s.Path, traversalText(whole)
				return trail
			}
			s, expression, steps = next, definition, whole[used:]
		case *hclsyntax.RelativeTraversalExpr:
			expression, steps = current.Source, slices.Concat(current.Traversal, steps)
		case *hclsyntax.SplatExpr:
			if each, isTraversal := current.Each.(*hclsyntax.RelativeTraversalExpr); isTraversal {
				steps = slices.Concat(each.Traversal, steps)
			}
			expression = current.Source
		case *hclsyntax.IndexExpr:
			expression = current.Collection
		case *hclsyntax.ObjectConsExpr:
			at := slices.IndexFunc(
				current.Items,
				func(item hclsyntax.ObjectConsItem) bool { return constant(item.KeyExpr) == attributeAt(steps, 0) },
			)
			if at < 0 || len(steps) == 0 {
				return trail
			}
			expression, steps = current.Items[at].ValueExpr, steps[1:]
		case *hclsyntax.ConditionalExpr:
			expression, trail.Calls = firstVarying(current.TrueResult, current.FalseResult), append(trail.Calls, "?:")
		case *hclsyntax.TemplateExpr:
			expression = trail.throughTemplate(current)
		case *hclsyntax.FunctionCallExpr:
			expression, steps = trail.throughCall(current, steps)
		default:
			return trail
		}
	}
	return trail
}

func (t *Trail) throughTemplate(template *hclsyntax.TemplateExpr) hclsyntax.Expression {
	var text strings.Builder
	for _, part := range template.Parts {
		text.WriteString(constant(part))
	}
	inner := firstVarying(template.Parts...)
	if strings.Contains(strings.TrimSpace(text.String()), "\n") {
		t.Calls = append(t.Calls, "<<")
	} else if inner != nil {
		t.Calls = append(t.Calls, "format")
	}
	return inner
}

func (t *Trail) throughCall(call *hclsyntax.FunctionCallExpr, steps hcl.Traversal) (hclsyntax.Expression, hcl.Traversal) {
	switch {
	case slices.Contains(transparent, call.Name):
	case call.Name == "join" && len(call.Args) == 2 && isSplat(call.Args[1]):
		// join("", a[*].b) is the older way to write one(a[*].b).
		t.Calls = append(t.Calls, "one")
		return call.Args[1], steps
	case call.Name == "lookup" && len(call.Args) > 1 && constant(call.Args[1]) != "":
		t.Calls = append(t.Calls, call.Name)
		return call.Args[0], slices.Concat(hcl.Traversal{hcl.TraverseAttr{Name: constant(call.Args[1])}}, steps)
	default:
		t.Calls = append(t.Calls, call.Name)
	}
	return firstVarying(call.Args...), steps
}

func isSplat(expression hclsyntax.Expression) bool {
	_, is := unwrap(expression).(*hclsyntax.SplatExpr)
	return is
}

func firstVarying(expressions ...hclsyntax.Expression) hclsyntax.Expression {
	for _, expression := range expressions {
		if _, isCall := unwrap(expression).(*hclsyntax.FunctionCallExpr); isCall || len(expression.Variables()) > 0 {
			return expression
		}
	}
	return nil
}

// definition finds the expression behind the first steps of a reference, and tells how many steps those are.
func (s *Scope) definition(reference hcl.Traversal) (*Scope, hclsyntax.Expression, int) {
	switch name := attributeAt(reference, 1); reference.RootName() {
	case "local":
		return s, s.locals[name], 2
	case "var":
		return s.Parent, Argument(s.Call, name), 2
	case "module":
		if child := s.onlyChild(name); child != nil {
			return child, Argument(child.blocks["output."+attributeAt(reference, 2)], "value"), 3
		}
	}
	return nil, nil, 0
}
