package language

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// metaArguments are Terraform's own, and never reach the provider.
var metaArguments = []string{"count", "for_each", "provider", "depends_on", "lifecycle", "provisioner", "connection"}

// converter turns the expressions of one block into values that know their place.
type converter struct {
	scope *Scope
	// origins holds one for each file, since an override may add a second.
	origins map[string]*source.Origin
	// keepsSymbols is false where a symbol is to be an unknown value like any other.
	keepsSymbols bool
}

func (s *Scope) newConverter(keepsSymbols bool) converter {
	return converter{s, map[string]*source.Origin{}, keepsSymbols}
}

func (c converter) evaluate(expression hclsyntax.Expression, instance Instance) cty.Value {
	content := c.scope.evaluate(expression, instance)
	if c.keepsSymbols {
		return content
	}
	return concrete(content)
}

func (c converter) span(at hcl.Range) source.Span {
	if c.origins[at.Filename] == nil {
		c.origins[at.Filename] = &source.Origin{File: at.Filename, Privacy: source.Private}
	}
	return spanOf(c.origins[at.Filename], at)
}

// Arguments evaluates a block into the form that a state has: nested blocks are lists of maps.
func (s *Scope) Arguments(block *Block, instance Instance) *value.Node {
	return s.newConverter(false).arguments(block, instance)
}

// SymbolicArguments is Arguments for a Kubernetes object, whose names and labels keep their symbols.
func (s *Scope) SymbolicArguments(block *Block, instance Instance) *value.Node {
	return s.newConverter(true).arguments(block, instance)
}

func (c converter) arguments(block *Block, instance Instance) *value.Node {
	return new(value.NewMap(c.fields(block.Body, instance, metaArguments), c.span(block.TypeRange)))
}

// Header stands for a block as a whole, at its first line.
func Header(block *Block) *value.Node { return Place("", block.DefRange()) }

// Place makes a node that only marks a place, under a key if one is given.
func Place(key string, at hcl.Range) *value.Node {
	span := spanOf(&source.Origin{File: at.Filename, Privacy: source.Private}, at)
	return new(value.Field(key, source.Span{}, value.NewUnknown(span)))
}

func (c converter) fields(body *hclsyntax.Body, instance Instance, without []string) []value.Node {
	var fields []value.Node
	for _, attribute := range inOrder(body) {
		if !slices.Contains(without, attribute.Name) {
			fields = append(fields, value.Field(attribute.Name, c.span(attribute.NameRange), c.expression(attribute.Expr, instance)))
		}
	}
	var types []string
	byType := map[string][]*Block{}
	for _, block := range body.Blocks {
		name := nestedType(block)
		if byType[name] == nil && body.Attributes[name] == nil && !slices.Contains(without, name) {
			types = append(types, name)
		}
		byType[name] = append(byType[name], block)
	}
	for _, name := range types {
		fields = append(fields, value.Field(name, c.span(byType[name][0].TypeRange), c.blocks(byType[name], instance)))
	}
	return fields
}

// blocks lists the blocks of one type. If a dynamic one cannot be expanded, the whole list is unknown.
func (c converter) blocks(blocks []*Block, instance Instance) value.Node {
	var items []value.Node
	for _, block := range blocks {
		at := c.span(block.TypeRange)
		content, repeats := block, []Instance{instance}
		if block.Type == "dynamic" {
			iterator := ReferenceText(Argument(block, "iterator"))
			if iterator == "" {
				iterator = nestedType(block)
			}
			var known bool
			repeats, known = eachInstances(c.scope.evaluate(Argument(block, "for_each"), instance), iterator, instance)
			if content = Nested(block, "content"); !known || content == nil || !c.scope.run.spend(len(repeats)*instanceCost) {
				return value.NewUnknown(at)
			}
		}
		for _, repeat := range repeats {
			items = append(items, value.NewMap(c.fields(content.Body, repeat, nil), at))
		}
	}
	return value.NewList(items, c.span(blocks[0].TypeRange))
}

// expression keeps the places within a list or an object that is written out.
func (c converter) expression(expression hclsyntax.Expression, instance Instance) value.Node {
	at := c.span(expression.Range())
	switch written := expression.(type) {
	case *hclsyntax.TupleConsExpr:
		items := make([]value.Node, len(written.Exprs))
		for i, item := range written.Exprs {
			items[i] = c.expression(item, instance)
		}
		return value.NewList(items, at)
	case *hclsyntax.ObjectConsExpr:
		var fields []value.Node
		position := map[string]int{}
		for _, item := range written.Items {
			key := textOf(c.evaluate(item.KeyExpr, instance))
			if key == "" {
				return value.NewUnknown(at)
			}
			if _, repeated := position[key]; !repeated {
				position[key], fields = len(fields), append(fields, value.Node{})
			}
			fields[position[key]] = value.Field(key, c.span(item.KeyExpr.Range()), c.expression(item.ValueExpr, instance))
		}
		return value.NewMap(fields, at)
	}
	content := c.evaluate(expression, instance)
	if !content.Type().IsPrimitiveType() {
		at = c.span(opening(expression))
	}
	if assignment := c.scope.assignmentOf(expression); assignment != nil {
		at.Origin = new(*at.Origin)
		at.Origin.Also = assignment
	}
	return toNode(content, at)
}

// opening is the place of all the parts of a computed value. The rest of its text may hold a secret beside the part at fault.
func opening(expression hclsyntax.Expression) hcl.Range {
	switch inner := unwrap(expression).(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return expression.Range()
	case *hclsyntax.FunctionCallExpr:
		if inner == expression {
			return inner.NameRange
		}
	}
	first := expression.Range()
	first.End = first.Start
	return first
}

func toNode(content cty.Value, at source.Span) value.Node {
	switch kind := content.Type(); {
	case !content.IsKnown() || kind.IsSetType() && !content.IsWhollyKnown():
		return value.NewUnknown(at)
	case content.IsNull():
		return value.NewScalar(value.Null, "null", at)
	case kind == cty.String:
		return value.NewString(content.AsString(), at)
	case kind == cty.Bool:
		return value.NewScalar(value.Bool, textOf(content), at)
	case kind == cty.Number && content.AsBigFloat().IsInt():
		return value.NewScalar(value.Int, textOf(content), at)
	case kind == cty.Number:
		return value.NewScalar(value.Float, textOf(content), at)
	}
	var children []value.Node
	isMap := content.Type().IsObjectType() || content.Type().IsMapType()
	for key, element := range content.Elements() {
		child := toNode(element, at)
		if isMap {
			child = value.Field(key.AsString(), source.Span{}, child)
		}
		children = append(children, child)
	}
	if isMap {
		return value.NewMap(children, at)
	}
	return value.NewList(children, at)
}

func toValue(node *value.Node) cty.Value {
	switch node.Kind() {
	case value.Null:
		return cty.NullVal(cty.DynamicPseudoType)
	case value.Bool:
		return cty.BoolVal(node.IsTrue())
	case value.Int, value.Float:
		if number, err := cty.ParseNumberVal(node.Canonical()); err == nil && isModest(number) {
			return number
		}
	case value.List:
		var items []cty.Value
		for item := range node.Items() {
			items = append(items, toValue(item))
		}
		return cty.TupleVal(items)
	case value.Map:
		fields := map[string]cty.Value{}
		for key, field := range node.Fields() {
			fields[key] = toValue(field)
		}
		return cty.ObjectVal(fields)
	default:
		if node.Kind() == value.String || node.Text() != "" {
			return cty.StringVal(node.Text())
		}
	}
	return cty.DynamicVal
}
