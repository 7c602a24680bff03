package policy

import (
	"cmp"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// resourceInput is one resource of a stack, state or plan, of any provider.
type resourceInput struct{ *object.Resource }

func resourceInputs(pass rule.Pass) []input {
	inputs := make([]input, len(pass.Unit.Resources))
	for i, resource := range pass.Unit.Resources {
		inputs[i] = resourceInput{resource}
	}
	return inputs
}

func (in resourceInput) kind() string { return in.Type }

func (in resourceInput) origin() (string, *object.Object) {
	return cmp.Or(in.Entry, in.Inputs).Span().File(), nil
}

func (in resourceInput) term() *ast.Term {
	inputs := ast.ObjectTerm()
	if in.Inputs.IsSet() {
		inputs = inputTerm(in.Inputs)
	}
	return ast.ObjectTerm(
		textItem("type", in.Type),
		textItem("name", in.Name),
		textItem("address", in.Address),
		textItem("provider", in.Provider),
		item("inputs", inputs),
	)
}

// locate takes a path into the inputs, with or without "inputs" before it.
func (in resourceInput) locate(r result) (finding.Finding, bool) {
	root := cmp.Or(in.Entry, in.Inputs)
	path, inInputs := below(r.path, "inputs")
	if _, inEntry := root.Find(path); in.Inputs != nil && (inInputs || !inEntry) {
		root = in.Inputs
	}
	fault, known := r.fault(root, path)
	fault.Resource = in.Resource
	return r.finding(fault), known
}
