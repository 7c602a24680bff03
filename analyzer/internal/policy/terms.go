package policy

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// view is how much of a value a policy gets to see.
type view uint8

const (
	asWritten view = iota
	// withoutSecrets keeps text that only holds a placeholder somewhere, as a script or an image with a ${TAG} does.
	withoutSecrets
	onlyFinal
)

// objectTerm is an object as conftest's policies expect it.
func objectTerm(node *value.Node) *ast.Term { return ast.NewTerm(convert(node, withoutSecrets)) }

// inputTerm is a value as a policy may see it: without its secrets, and without text that is not final.
func inputTerm(node *value.Node) *ast.Term { return ast.NewTerm(convert(node, onlyFinal)) }

// literalTerm is a value as it was written, for the user's own data.
func literalTerm(node *value.Node) *ast.Term { return ast.NewTerm(convert(node, asWritten)) }

// convert costs as much as a small policy does, so it allocates the terms of a map or a list at once.
func convert(node *value.Node, seen view) ast.Value {
	const usualFields = 8
	switch kind := node.Kind(); {
	case !node.IsSet():
		return ast.Null{}
	case kind == value.Map:
		terms, fields := make([][2]ast.Term, node.Len()), make([][2]*ast.Term, 0, usualFields)
		for key, field := range node.Fields() {
			pair := &terms[len(fields)]
			pair[0].Value, pair[1].Value = ast.String(key), convert(field, seen)
			fields = append(fields, ast.Item(&pair[0], &pair[1]))
		}
		return ast.NewObject(fields...)
	case kind == value.List:
		terms, items := make([]ast.Term, node.Len()), make([]*ast.Term, node.Len())
		for i := range items {
			terms[i].Value, items[i] = convert(node.Index(i), seen), &terms[i]
		}
		return ast.NewArray(items...)
	case seen.hidesAsUnknown(node):
		return ast.String(value.UnknownText)
	case seen != asWritten && node.IsSecret():
		return ast.String(source.Mask)
	case kind == value.Bool:
		return ast.Boolean(node.IsTrue())
	case kind == value.Int || kind == value.Float:
		return ast.Number(node.Canonical())
	}
	return ast.String(node.Text())
}

func (v view) hidesAsUnknown(node *value.Node) bool {
	return node.IsUnknown() && (v == onlyFinal || value.HasSymbol(node.Text()) ||
		v == withoutSecrets && (node.Text() == "" || value.IsPlaceholder(node.Text())))
}

func item(key string, content *ast.Term) [2]*ast.Term {
	return ast.Item(ast.InternedTerm(key), content)
}

func textItem(key, content string) [2]*ast.Term { return item(key, ast.StringTerm(content)) }
