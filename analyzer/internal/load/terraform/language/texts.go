package language

import (
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// YAMLTexts evaluates an argument that lists texts of YAML, and keeps more than Arguments does. The argument of
// yamlencode stays a tree. A heredoc or a file becomes a block with its own lines, for parse.Embedded to read.
// An unknown value within a text is replaced by the placeholder.
func (s *Scope) YAMLTexts(block *Block, name string, instance Instance, placeholder string) (texts []*value.Node) {
	c := s.newConverter(false)
	argument := Argument(block, name)
	list, isWrittenOut := unwrap(argument).(*hclsyntax.TupleConsExpr)
	if !isWrittenOut {
		return nil
	}
	for _, item := range list.Exprs {
		texts = append(texts, new(c.yamlText(item, instance, placeholder)))
	}
	return texts
}

func (c converter) yamlText(item hclsyntax.Expression, instance Instance, placeholder string) value.Node {
	switch written := unwrap(item).(type) {
	case *hclsyntax.FunctionCallExpr:
		switch {
		case (written.Name == "yamlencode" || written.Name == "jsonencode") && len(written.Args) == 1:
			if tree := c.expression(written.Args[0], instance); tree.Kind() == value.Map {
				return tree
			}
		case written.Name == "file" && len(written.Args) == 1, written.Name == "templatefile" && len(written.Args) == 2:
			if text, isKnown := c.fileText(written, instance, placeholder); isKnown {
				return text
			}
		}
	case *hclsyntax.TemplateExpr:
		if text, isKnown := c.heredoc(written, instance, placeholder); isKnown {
			return text
		}
	}
	return c.expression(item, instance)
}

func (c converter) heredoc(template *hclsyntax.TemplateExpr, instance Instance, placeholder string) (value.Node, bool) {
	var text strings.Builder
	for _, part := range template.Parts {
		content := c.evaluate(part, instance)
		if content.IsKnown() {
			text.WriteString(textOf(content))
			continue
		}
		// At the start of a line, it may stand for any number of keys.
		before := text.String()
		if strings.TrimSpace(before[strings.LastIndexByte(before, '\n')+1:]) == "" {
			return value.Node{}, false
		}
		text.WriteString(placeholder)
	}
	whole := template.Range()
	node := value.NewScalar(value.String, text.String(), c.span(whole))
	if len(template.Parts) > 0 && strings.Count(text.String(), "\n") == whole.End.Line-whole.Start.Line-1 {
		node.MarkLiteral(template.Parts[0].Range().Start.Column - 1)
	}
	return node, true
}

func (c converter) fileText(call *hclsyntax.FunctionCallExpr, instance Instance, placeholder string) (value.Node, bool) {
	run := c.scope.run
	written := c.evaluate(call.Args[0], instance)
	raw := textOf(run.readFile(textOf(written)))
	text := raw
	if call.Name == "templatefile" {
		variables, _ := cty.Transform(c.evaluate(call.Args[1], instance), func(at cty.Path, variable cty.Value) (cty.Value, error) {
			if !variable.IsKnown() && len(at) > 0 {
				return cty.StringVal(placeholder), nil
			}
			return variable, nil
		})
		if !variables.IsWhollyKnown() || !variables.Type().IsObjectType() || strings.Contains(raw, "%{") {
			// A directive would take the placeholder for a real value.
			text = textOf(c.evaluate(call, instance))
		} else {
			// Without functions, none can change a placeholder.
			text = cmp.Or(textOf(run.renderFile([]cty.Value{written, variables}, nil)), textOf(c.evaluate(call, instance)))
		}
	}
	name, err := run.resolve(textOf(written))
	if text == "" || err != nil || strings.Contains(text, "\n"+placeholder) {
		return value.Node{}, false
	}
	if strings.Count(text, "\n") != strings.Count(raw, "\n") {
		return value.NewScalar(value.String, text, c.span(call.NameRange)), true
	}
	// The block starts on the line after its carrier.
	node := value.NewScalar(value.String, text, source.Span{Origin: &source.Origin{File: name, Privacy: source.Private}})
	node.MarkLiteral(0)
	return node, true
}
