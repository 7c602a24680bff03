package policy

import (
	"cmp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// resourceInput is one resource of a stack, state or plan, of any provider.
type resourceInput struct {
	*object.Resource
	// isRemoved marks one that the plan takes out of the state, and which so has no inputs any more.
	isRemoved bool
}

func resourceInputs(pass rule.Pass) []input {
	inputs := make([]input, len(pass.Unit.Resources))
	for i, resource := range pass.Unit.Resources {
		inputs[i] = resourceInput{Resource: resource}
	}
	for _, resource := range pass.Unit.Stack.Removed {
		inputs = append(inputs, resourceInput{Resource: resource, isRemoved: true})
	}
	return inputs
}

// readsAction reports whether the rules, or any that they use, read input.action or input.before. Other policies were
// written for resources that have inputs, and would take their absence from a deleted one for a fault.
func readsAction(compiler *ast.Compiler, pkg ast.Ref, decisions []decision) (reads bool) {
	var rules []*ast.Rule
	for _, d := range decisions {
		rules = append(rules, compiler.GetRules(pkg.Append(ast.StringTerm(d.name)))...)
	}
	for i := 0; i < len(rules); i++ {
		ast.WalkRefs(rules[i], func(ref ast.Ref) bool {
			for _, key := range []string{"action", "before"} {
				reads = reads || ref.HasPrefix(ast.InputRootRef.Append(ast.StringTerm(key)))
			}
			return reads
		})
		for used := range compiler.Graph.Dependencies(rules[i]) {
			if other, isRule := used.(*ast.Rule); isRule && !slices.Contains(rules, other) {
				rules = append(rules, other)
			}
		}
	}
	return reads
}

func (in resourceInput) kind() string { return in.Type }

func (in resourceInput) origin() (string, *object.Object) {
	return cmp.Or(in.Entry, in.Inputs).Span().File(), nil
}

func (in resourceInput) term() *ast.Term {
	fields := [][2]*ast.Term{
		textItem("type", in.Type),
		textItem("name", in.Name),
		textItem("address", in.Address),
		textItem("provider", in.Provider),
	}
	inputs := ast.ObjectTerm()
	if in.Inputs.IsSet() {
		inputs = inputTerm(in.Inputs)
	}
	if !in.isRemoved {
		fields = append(fields, item("inputs", inputs))
	}
	if in.Action != "" {
		fields = append(fields, textItem("action", string(in.Action)))
	}
	switch {
	case !in.Before.IsSet():
	case in.Before == in.Inputs:
		fields = append(fields, item("before", inputs))
	default:
		fields = append(fields, item("before", inputTerm(in.Before)))
	}
	return ast.ObjectTerm(fields...)
}

// locate takes a path into the inputs, with or without "inputs" before it, or one that starts with "before".
func (in resourceInput) locate(r result) (finding.Finding, bool) {
	root := cmp.Or(in.Entry, in.Inputs)
	path, inInputs := below(r.path, "inputs")
	if _, inEntry := root.Find(path); in.Inputs != nil && (inInputs || !inEntry) {
		root = in.Inputs
	}
	if rest, inBefore := below(r.path, "before"); inBefore && in.Before != nil {
		root = in.Before
		path = rest
	}
	fault, known := r.fault(root, path)
	fault.Resource = in.Resource
	return r.finding(fault), known
}
