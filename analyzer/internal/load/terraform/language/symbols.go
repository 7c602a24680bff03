package language

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// A symbol is evaluated as a string, so HCL carries it through templates, locals and arguments. Whatever would look
// into that string, such as a comparison, gets an unknown value in its place.

const concreteName = "klint::concrete"

// symbolOf stands for a variable of a type. It is unknown unless that is a string, or an object that holds some.
func symbolOf(name string, wanted cty.Type) cty.Value {
	switch {
	case wanted == cty.String, wanted == cty.DynamicPseudoType:
		return cty.StringVal(value.Symbol(name))
	case wanted.IsObjectType():
		attributes := map[string]cty.Value{}
		for key, inner := range wanted.AttributeTypes() {
			attributes[key] = symbolOf(name+"."+key, inner)
		}
		return cty.ObjectVal(attributes)
	}
	return cty.DynamicVal
}

// concrete makes each string that holds a symbol unknown, and each map that has one in a key.
func concrete(content cty.Value) cty.Value {
	if !holdsSymbol(content) {
		return content
	}
	result, _ := cty.Transform(content, func(_ cty.Path, part cty.Value) (cty.Value, error) {
		if isSymbolic(part) {
			return cty.UnknownVal(part.Type()), nil
		}
		return part, nil
	})
	return result
}

func holdsSymbol(content cty.Value) bool {
	for _, part := range cty.DeepValues(content) {
		if isSymbolic(part) {
			return true
		}
	}
	return false
}

func isSymbolic(content cty.Value) bool {
	switch kind := content.Type(); {
	case !content.IsKnown() || content.IsNull():
	case kind == cty.String:
		return value.HasSymbol(content.AsString())
	case kind.IsMapType() || kind.IsObjectType():
		for key := range content.Elements() {
			if value.HasSymbol(key.AsString()) {
				return true
			}
		}
	}
	return false
}

func concreteFunction() function.Function {
	return lenient(func(arguments []cty.Value) cty.Value { return concrete(arguments[0]) })
}

// carriers are the functions that hand their arguments on without looking into their strings.
var carriers = []string{
	"chomp", "concat", "element", "flatten", "indent", "join", "jsondecode", "jsonencode", "merge", "templatefile",
	"tolist", "tomap", "toset", "tostring", "trimspace", "try", "yamldecode", "yamlencode", "zipmap",
	"provider::kubernetes::manifest_decode", meterName, concreteName,
	// These are types, which are read as they were written.
	"list", "map", "object", "optional", "set", "tuple",
}

// changingVerb matches a verb of format other than a plain %s or %v.
var changingVerb = lazy.Regexp(`%[^sv]`)

// guardSymbols keeps symbols from the operators and functions whose result depends on their value.
func guardSymbols(node hclsyntax.Node) {
	switch node := node.(type) {
	case *hclsyntax.BinaryOpExpr:
		node.LHS = callOf(concreteName, node.LHS)
		node.RHS = callOf(concreteName, node.RHS)
	case *hclsyntax.FunctionCallExpr:
		for i, argument := range node.Args {
			if !carries(node, i) {
				node.Args[i] = callOf(concreteName, argument)
			}
		}
	}
}

func carries(call *hclsyntax.FunctionCallExpr, position int) bool {
	switch call.Name {
	case "lookup":
		return position != 1
	case "format":
		layout := constant(call.Args[0])
		return layout != "" && !changingVerb().MatchString(strings.ReplaceAll(layout, "%%", ""))
	}
	return slices.Contains(carriers, call.Name)
}
