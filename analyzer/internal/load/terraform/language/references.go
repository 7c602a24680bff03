package language

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// ReferenceText writes an expression that is only a reference, and is empty for any other.
func ReferenceText(expression hclsyntax.Expression) string {
	if reference, isReference := unwrap(expression).(*hclsyntax.ScopeTraversalExpr); isReference {
		return traversalText(reference.Traversal)
	}
	return ""
}

// unwrap drops what does not change a value: parentheses, and "${...}" around it.
func unwrap(expression hclsyntax.Expression) hclsyntax.Expression {
	switch outer := expression.(type) {
	case *hclsyntax.ParenthesesExpr:
		return unwrap(outer.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return unwrap(outer.Wrapped)
	case *hclsyntax.ObjectConsKeyExpr:
		return unwrap(outer.Wrapped)
	}
	return expression
}

func traversalText(traversal hcl.Traversal) string {
	var text strings.Builder
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			text.WriteString(step.Name)
		case hcl.TraverseAttr:
			text.WriteString("." + step.Name)
		case hcl.TraverseIndex:
			if step.Key.Type() == cty.String {
				fmt.Fprintf(&text, "[%q]", textOf(step.Key))
			} else if step.Key.Type() == cty.Number && isModest(step.Key) {
				text.WriteString("[" + textOf(step.Key) + "]")
			}
		}
	}
	return text.String()
}

// WithoutKeys drops the indexes of an address or a reference. A quoted key may hold dots and brackets.
func WithoutKeys(address string) string {
	if !strings.Contains(address, "[") {
		return address
	}
	var kept strings.Builder
	inKey, inQuotes := false, false
	for i := 0; i < len(address); i++ {
		switch char := address[i]; {
		case inQuotes && char == '\\':
			i++
		case inKey && char == '"':
			inQuotes = !inQuotes
		case inQuotes:
		case char == '[' || char == ']':
			inKey = char == '['
		case !inKey:
			kept.WriteByte(char)
		}
	}
	return kept.String()
}

// References lists what expressions refer to.
func References(expressions ...hclsyntax.Expression) []string {
	var references []string
	for _, expression := range expressions {
		if expression != nil {
			for _, traversal := range expression.Variables() {
				references = append(references, traversalText(traversal))
			}
		}
	}
	return references
}

// BlockReferences lists what a block refers to at any depth, its depends_on included.
func BlockReferences(block *Block) []string {
	var references []string
	for _, attribute := range inOrder(block.Body) {
		references = append(references, References(attribute.Expr)...)
	}
	for _, nested := range block.Body.Blocks {
		references = append(references, BlockReferences(nested)...)
	}
	return references
}

// Links tells what each local, variable and output of the scope refers to. A variable's references are in the caller's terms.
func (s *Scope) Links(visit func(name string, from *Scope, references []string)) {
	for name, expression := range s.locals {
		visit("local."+name, s, References(expression))
	}
	for address, block := range s.blocks {
		switch {
		case block.Type == "output":
			visit(address, s, BlockReferences(block))
		case block.Type == "variable" && s.Parent != nil:
			visit("var."+block.Labels[0], s.Parent, References(Argument(s.Call, block.Labels[0])))
		}
	}
}

// Trail is where a value comes from, whether or not it is known.
type Trail struct {
	// Calls are the functions that change it, outermost first.
	Calls []string
	// Reference is what the trail ends at, such as a resource's attribute, and Path the module in which it does.
	Path, Reference string
}

// transparent functions hand on one of their arguments, or an element of it, as it is.
var transparent = []string{"try", "coalesce", "one", "element", "concat", "tostring", "trimspace", "chomp", "sensitive", "nonsensitive", "pathexpand"}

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
			at := slices.IndexFunc(current.Items, func(item hclsyntax.ObjectConsItem) bool { return constant(item.KeyExpr) == attributeAt(steps, 0) })
			if at < 0 || len(steps) == 0 {
				return trail
			}
			expression, steps = current.Items[at].ValueExpr, steps[1:]
		case *hclsyntax.ConditionalExpr:
			expression = firstVarying(current.TrueResult, current.FalseResult)
		case *hclsyntax.TemplateExpr:
			expression = firstVarying(current.Parts...)
			if expression != nil {
				trail.Calls = append(trail.Calls, "format")
			}
		case *hclsyntax.FunctionCallExpr:
			if !slices.Contains(transparent, current.Name) {
				trail.Calls = append(trail.Calls, current.Name)
			}
			expression = firstVarying(current.Args...)
		default:
			return trail
		}
	}
	return trail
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
