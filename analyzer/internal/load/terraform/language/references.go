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

// unwrap drops what does not change a value: parentheses, "${...}" and the guard of symbols around it.
func unwrap(expression hclsyntax.Expression) hclsyntax.Expression {
	switch outer := expression.(type) {
	case *hclsyntax.ParenthesesExpr:
		return unwrap(outer.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return unwrap(outer.Wrapped)
	case *hclsyntax.ObjectConsKeyExpr:
		return unwrap(outer.Wrapped)
	case *hclsyntax.FunctionCallExpr:
		if outer.Name == concreteName {
			return unwrap(outer.Args[0])
		}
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

// Provisions reports whether the text of one of a block's provisioners has one of the words.
func Provisions(block *Block, words ...string) bool {
	found := false
	for _, nested := range block.Body.Blocks {
		if nested.Type != "provisioner" {
			continue
		}
		_ = hclsyntax.VisitAll(nested, func(node hclsyntax.Node) hcl.Diagnostics {
			if literal, isLiteral := node.(*hclsyntax.LiteralValueExpr); isLiteral {
				found = found || slices.ContainsFunc(words, func(word string) bool { return strings.Contains(constant(literal), word) })
			}
			return nil
		})
	}
	return found
}

// IgnoresChanges reports whether a resource leaves all of an argument to others, once it is made.
func IgnoresChanges(block *Block, argument string) bool {
	ignored := References(Argument(Nested(block, "lifecycle"), "ignore_changes"))
	return slices.Contains(ignored, argument) || slices.Contains(ignored, "all")
}
