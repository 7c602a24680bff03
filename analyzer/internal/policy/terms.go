package policy

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// inputTerm is a value as a policy may see it: without its secrets, and without text that is not final.
func inputTerm(node *value.Node) *ast.Term { return convert(node, true) }

// literalTerm is a value as it was written, for the user's own data.
func literalTerm(node *value.Node) *ast.Term { return convert(node, false) }

func convert(node *value.Node, masked bool) *ast.Term {
	switch kind := node.Kind(); {
	case !node.IsSet():
		return ast.InternedNullTerm
	case kind == value.Map:
		fields := ast.NewObjectWithCapacity(node.Len())
		for key, field := range node.Fields() {
			fields.Insert(ast.InternedTerm(key), convert(field, masked))
		}
		return ast.NewTerm(fields)
	case kind == value.List:
		items := make([]*ast.Term, node.Len())
		for i := range items {
			items[i] = convert(node.Index(i), masked)
		}
		return ast.ArrayTerm(items...)
	case masked && kind == value.Unknown:
		return ast.StringTerm(value.UnknownText)
	case masked && node.IsSecret():
		return ast.StringTerm(source.Mask)
	case kind == value.Bool:
		return ast.InternedTerm(node.IsTrue())
	case kind == value.Int || kind == value.Float:
		return ast.NewTerm(ast.Number(node.Canonical()))
	}
	return ast.StringTerm(node.Text())
}

func item(key string, content *ast.Term) [2]*ast.Term {
	return ast.Item(ast.InternedTerm(key), content)
}

func textItem(key, content string) [2]*ast.Term { return item(key, ast.StringTerm(content)) }
