package policy

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

const objectSubject = "object"

// objectInput is one Kubernetes object, bare, as conftest gives it.
type objectInput struct{ *object.Object }

func objectInputs(pass rule.Pass) []input {
	inputs := make([]input, 0, len(pass.Unit.Objects))
	for o := range pass.Objects() {
		inputs = append(inputs, objectInput{o})
	}
	return inputs
}

func (in objectInput) kind() string { return in.Kind }

func (in objectInput) origin() (string, *object.Object) { return in.Span().File(), in.Object }

func (in objectInput) term() *ast.Term { return objectTerm(in.Root) }

func (in objectInput) locate(r result) (finding.Finding, bool) {
	fault, known := r.fault(in.Root, r.path)
	fault.Object = in.Object
	if fault.At == in.Root {
		fault.At = nil
	}
	return r.finding(fault), known
}
