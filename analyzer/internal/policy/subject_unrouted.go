package policy

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/traffic"
)

// unroutedInput is a Service that is no backend. It is a subject only where the configuration
// limits the Service types, so that other runs spend no Rego on each Service.
type unroutedInput struct {
	objectInput
	allowedTypes *ast.Term
}

func unroutedInputs(pass rule.Pass) (inputs []input) {
	if len(pass.Settings.ServiceTypes) == 0 {
		return nil
	}
	routed := map[*object.Object]bool{}
	for _, backend := range traffic.Backends(pass.Graph) {
		routed[backend.Service] = true
	}
	allowed := allowedTypes(pass)
	for o := range pass.Objects() {
		if o.GroupKind == kinds.Service && !routed[o] {
			inputs = append(inputs, unroutedInput{objectInput{o}, allowed})
		}
	}
	return inputs
}

func (in unroutedInput) term() *ast.Term {
	return ast.ObjectTerm(item("service", inputTerm(in.Root)), item("allowedServiceTypes", in.allowedTypes))
}
