package language

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// A few lines of locals or loops can describe a value of any size. So each value that is made or
// used is paid for, and whatever cannot be paid for is unknown.
const (
	totalBudget   = 4_000_000
	largestValue  = 100_000
	bytesPerUnit  = 32
	instanceCost  = 20
	iterationCost = 20
	// largestExponent keeps a number's text short.
	largestExponent = 1024

	meterName = "klint::meter"
)

func (e *evaluation) spend(cost int) bool {
	e.budget -= cost
	return e.budget >= 0
}

func (e *evaluation) afford(content cty.Value) bool {
	left := largestValue
	fits := e.budget >= 0 && measure(content, &left, source.MaxDepth)
	return e.spend(largestValue-max(left, 0)) && fits
}

func measure(content cty.Value, left *int, depth int) bool {
	*left--
	switch {
	case !content.IsKnown() || content.IsNull():
	case content.Type() == cty.String:
		*left -= len(content.AsString()) / bytesPerUnit
	case content.Type() == cty.Number:
		return isModest(content)
	case content.CanIterateElements():
		for _, element := range content.Elements() {
			if depth == 0 || !measure(element, left, depth-1) {
				return false
			}
		}
	}
	return *left >= 0
}

func isModest(number cty.Value) bool {
	exponent := number.AsBigFloat().MantExp(nil)
	return max(exponent, -exponent) <= largestExponent
}

// meter is the function that passes a value on if it can be paid for.
func (e *evaluation) meter() function.Function {
	return lenient(func(arguments []cty.Value) cty.Value {
		if !e.spend(iterationCost) || !e.afford(arguments[0]) {
			return cty.DynamicVal
		}
		return arguments[0]
	})
}

// instrument makes each loop pay as it goes, since HCL cannot be stopped once it has begun an expression.
// It also guards the symbols.
func instrument(root hclsyntax.Node) {
	_ = hclsyntax.VisitAll(root, func(node hclsyntax.Node) hcl.Diagnostics {
		guardSymbols(node)
		switch node := node.(type) {
		case *hclsyntax.ForExpr:
			node.CollExpr = callOf(meterName, node.CollExpr)
			node.ValExpr = callOf(meterName, node.ValExpr)
		case *hclsyntax.LiteralValueExpr:
			if node.Val.Type() == cty.Number && !isModest(node.Val) {
				node.Val = cty.DynamicVal
			}
		}
		return nil
	})
}

// callOf passes an expression through one of klint's own functions.
func callOf(name string, inner hclsyntax.Expression) hclsyntax.Expression {
	return &hclsyntax.FunctionCallExpr{
		Name:            name,
		Args:            []hclsyntax.Expression{inner},
		NameRange:       inner.Range(),
		CloseParenRange: inner.Range(),
	}
}
