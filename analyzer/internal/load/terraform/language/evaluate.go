package language

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// evaluate gives unknown values for all that fails: HCL puts one in the place of each name or function that it is not given.
func (s *Scope) evaluate(expression hclsyntax.Expression, instance Instance) (result cty.Value) {
	if expression == nil {
		return cty.DynamicVal
	}
	defer func() {
		// cty panics on operands that Terraform would have refused before evaluating them.
		if recover() != nil {
			result = cty.DynamicVal
		}
	}()
	references := expression.Variables()
	context := &hcl.EvalContext{Functions: s.run.functions, Variables: s.lookUp(references, instance)}
	for _, reference := range references {
		if used, _ := reference.TraverseAbs(context); !s.run.afford(used) {
			return cty.DynamicVal
		}
	}
	result, _ = expression.Value(context)
	if !s.run.afford(result) {
		return cty.DynamicVal
	}
	return result
}

// lookUp evaluates only the names that the references need.
func (s *Scope) lookUp(references []hcl.Traversal, instance Instance) map[string]cty.Value {
	groups, outputs := map[string]map[string]cty.Value{}, map[string]map[string]cty.Value{}
	put := func(into map[string]map[string]cty.Value, group, name string, content cty.Value) {
		if into[group] == nil {
			into[group] = map[string]cty.Value{}
		}
		into[group][name] = content
	}
	variables := map[string]cty.Value{}
	for _, reference := range references {
		group, name := reference.RootName(), attributeAt(reference, 1)
		if own, isOwn := instance.names[group]; isOwn {
			variables[group] = own
		} else if group == "module" {
			put(outputs, name, attributeAt(reference, 2), s.output(name, attributeAt(reference, 2)))
		} else {
			put(groups, group, name, s.remember(group+"."+name, func() cty.Value { return s.named(group, name) }))
		}
	}
	for call, wanted := range outputs {
		put(groups, "module", call, objectOf(wanted))
	}
	for group, members := range groups {
		variables[group] = objectOf(members)
	}
	return variables
}

// objectOf is unknown if the group is used as a whole, for which the empty name stands: only some members were evaluated.
func objectOf(members map[string]cty.Value) cty.Value {
	if _, whole := members[""]; whole {
		return cty.DynamicVal
	}
	return cty.ObjectVal(members)
}

func attributeAt(reference hcl.Traversal, i int) string {
	if i < len(reference) {
		if step, isAttribute := reference[i].(hcl.TraverseAttr); isAttribute {
			return step.Name
		}
	}
	return ""
}

// evaluated names a value of a scope, which may differ with and without guesses.
type evaluated struct {
	name        string
	withGuesses bool
}

// remember evaluates a name once. One that needs itself is unknown.
func (s *Scope) remember(name string, evaluate func() cty.Value) cty.Value {
	key := evaluated{name, s.run.variables.GuessDefaults}
	if _, started := s.values[key]; !started {
		s.values[key] = cty.DynamicVal
		if s.run.depth++; s.run.depth < source.MaxDepth/10 {
			s.values[key] = evaluate()
		}
		s.run.depth--
	}
	return s.values[key]
}

func (s *Scope) named(group, name string) cty.Value {
	switch group {
	case "local":
		return s.evaluate(s.locals[name], Instance{})
	case "var":
		return s.variable(name)
	case "path":
		if relative, err := filepath.Rel(s.run.rootDir, s.Dir); err == nil && name == "module" {
			return cty.StringVal(filepath.ToSlash(relative))
		} else if name == "root" {
			return cty.StringVal(".")
		}
	default:
		if block := s.blocks[group+"."+name]; block != nil && block.Type == "resource" {
			return s.resource(block)
		}
	}
	return cty.DynamicVal
}

func (s *Scope) isSensitive(declaration *Block) bool {
	return textOf(s.evaluate(Argument(declaration, "sensitive"), Instance{})) == "true"
}

// output is unknown if it is sensitive.
func (s *Scope) output(call, name string) cty.Value {
	child := s.onlyChild(call)
	if child == nil || child.isSensitive(child.blocks["output."+name]) {
		return cty.DynamicVal
	}
	return child.remember("output."+name, func() cty.Value {
		return child.evaluate(Argument(child.blocks["output."+name], "value"), Instance{})
	})
}

// onlyChild is the local module of a call without count or for_each.
func (s *Scope) onlyChild(name string) *Scope {
	call := s.blocks["module."+name]
	if call == nil || isRepeated(call) || len(s.Children(call)) != 1 {
		return nil
	}
	return s.Children(call)[0]
}

// isRepeated reports whether a block may have other than one instance.
func isRepeated(block *Block) bool {
	return Argument(block, "count") != nil || Argument(block, "for_each") != nil || Argument(Nested(block, "lifecycle"), "enabled") != nil
}

// resource holds only the written arguments and what follows from them, so that asking for a computed attribute fails.
func (s *Scope) resource(block *Block) cty.Value {
	var list []cty.Value
	byKey := map[string]cty.Value{}
	for _, instance := range s.Instances(block) {
		if instance.Key == "" && isRepeated(block) {
			return cty.DynamicVal
		}
		arguments := s.SymbolicArguments(block, instance)
		if strings.HasPrefix(block.Labels[0], "kubernetes_secret") {
			arguments = arguments.Without("data", "binary_data")
		}
		list = append(list, toValue(withID(block.Labels[0], arguments)))
		byKey[instance.key] = list[len(list)-1]
	}
	switch {
	case Argument(block, "count") != nil:
		return cty.TupleVal(list)
	case Argument(block, "for_each") != nil:
		return cty.ObjectVal(byKey)
	}
	return list[0]
}

// withID adds the id that the provider gives an object: the name of a Namespace, and NAMESPACE/NAME for the kinds that
// a pod refers to.
func withID(resourceType string, arguments *value.Node) *value.Node {
	metadata := arguments.Get("metadata").Index(0)
	id, namespace := metadata.Get("name").Text(), metadata.Get("namespace")
	if id == "" || namespace.IsSet() && namespace.Text() == "" {
		return arguments
	}
	switch strings.TrimSuffix(resourceType, "_v1") {
	case "kubernetes_namespace":
	case "kubernetes_config_map", "kubernetes_secret", "kubernetes_service", "kubernetes_service_account",
		"kubernetes_persistent_volume_claim":
		id = cmp.Or(namespace.Text(), "default") + "/" + id
	default:
		return arguments
	}
	return arguments.With(value.Field("id", source.Span{}, value.NewString(id, source.Span{})))
}

// textOf is a known string, number or boolean as text, and empty for all else.
func textOf(content cty.Value) string {
	text, err := convert.Convert(content, cty.String)
	if err != nil || !text.IsKnown() || text.IsNull() {
		return ""
	}
	return text.AsString()
}
