package language

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// JSON does not tell blocks from objects. These are the nested blocks that must be known as such, with their label counts.
var jsonBlocks = map[string]map[string]int{
	"terraform": {"required_providers": 0, "backend": 1, "cloud": 0},
	"resource":  {"metadata": 0, "dynamic": 1, "lifecycle": 0, "provisioner": 1},
	"module":    {"lifecycle": 0},
	"dynamic":   {"content": 0},
}

// jsonCode lists the arguments whose strings are references or types, not templates.
var jsonCode = map[string][]string{
	"resource": {"provider", "depends_on"}, "data": {"provider", "depends_on"}, "module": {"providers", "depends_on"},
	"moved": {"from"}, "variable": {"type"}, "dynamic": {"iterator"}, "lifecycle": {"ignore_changes"},
}

// parseJSON turns a .tf.json file into the native syntax's own nodes, so that all else is written once.
func parseJSON(name, text string) ([]*Block, *finding.Finding) {
	var blocks []*Block
	for _, document := range parse.JSON(name, text) {
		if document.Root == nil {
			return nil, &document.Faults[len(document.Faults)-1]
		}
		for blockType, content := range document.Root.Fields() {
			if labels, known := labelCounts[blockType]; known {
				blocks = append(blocks, blocksOf(blockType, nil, labels, content)...)
			}
		}
	}
	return blocks, nil
}

// blocksOf descends through one map for each label. A list at any level repeats it.
func blocksOf(blockType string, labels []string, missing int, content *value.Node) []*Block {
	var blocks []*Block
	for item := range content.Items() {
		blocks = append(blocks, blocksOf(blockType, labels, missing, item)...)
	}
	if content.Kind() != value.Map {
		return blocks
	}
	if missing > 0 {
		for label, inner := range content.Fields() {
			blocks = append(blocks, blocksOf(blockType, append(slices.Clip(labels), label), missing-1, inner)...)
		}
		return blocks
	}
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	for key, field := range content.Fields() {
		if count, isBlock := jsonBlocks[blockType][key]; isBlock {
			body.Blocks = append(body.Blocks, blocksOf(key, nil, count, field)...)
		} else if key != "//" {
			body.Attributes[key] = &hclsyntax.Attribute{
				Name: key, NameRange: rangeOf(field.KeySpan()), Expr: expressionOf(field, slices.Contains(jsonCode[blockType], key)),
			}
		}
	}
	return []*Block{{Type: blockType, Labels: labels, Body: body, TypeRange: rangeOf(content.Span())}}
}

func expressionOf(node *value.Node, isCode bool) hclsyntax.Expression {
	at := rangeOf(node.ValueSpan())
	literal := func(content cty.Value) hclsyntax.Expression {
		return &hclsyntax.LiteralValueExpr{Val: content, SrcRange: at}
	}
	switch text := node.Text(); {
	case node.Kind() == value.List:
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at}
		for item := range node.Items() {
			tuple.Exprs = append(tuple.Exprs, expressionOf(item, isCode))
		}
		return tuple
	case node.Kind() == value.Map && node.Get("dynamic").Kind() == value.Map:
		return literal(cty.DynamicVal)
	case node.Kind() == value.Map:
		mapping := &hclsyntax.ObjectConsExpr{SrcRange: at}
		for key, field := range node.Fields() {
			keyNode := value.NewScalar(value.String, key, field.KeySpan())
			mapping.Items = append(mapping.Items, hclsyntax.ObjectConsItem{
				KeyExpr: expressionOf(&keyNode, false), ValueExpr: expressionOf(field, isCode || key == "configuration_aliases"),
			})
		}
		return mapping
	case isCode || strings.Contains(text, "${") || strings.Contains(text, "%{"):
		if isCode && !strings.HasPrefix(text, "${") {
			text = "${" + text + "}"
		}
		if template := parseTemplate(text, at); template != nil {
			return &hclsyntax.ParenthesesExpr{Expression: template, SrcRange: at}
		}
		return literal(cty.DynamicVal)
	}
	return literal(toValue(node))
}

func rangeOf(at source.Span) hcl.Range {
	return hcl.Range{
		Filename: at.File(),
		Start:    hcl.Pos{Line: at.Line, Column: at.Column},
		End:      hcl.Pos{Line: at.Line, Column: at.Column + at.Width},
	}
}
