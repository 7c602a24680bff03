package policy

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// customInput is a custom resource, for the policies that know what its operator refuses.
type customInput struct {
	objectInput
	scope *graph.Scope
}

func customInputs(pass rule.Pass) (inputs []input) {
	for o := range pass.Objects() {
		if !o.BuiltIn() {
			inputs = append(inputs, customInput{objectInput{o}, pass.Graph})
		}
	}
	return inputs
}

// term gives the object, and the issuers of a Certificate. Text that is not final is unknown.
func (in customInput) term() *ast.Term {
	var issuers []*ast.Term
	for _, ref := range in.scope.ReferencesOf(in.Object) {
		for _, target := range ref.Targets {
			if in.Kind == "Certificate" && target.Role == object.Whole {
				issuers = append(issuers, inputTerm(target.Root))
			}
		}
	}
	return ast.ObjectTerm(item("object", inputTerm(in.Root)), item("issuers", ast.ArrayTerm(issuers...)))
}
