package policy

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// kubeconfigInput is one kubeconfig, parsed.
type kubeconfigInput struct {
	*object.Kubeconfig
	entries object.KubeconfigEntries
}

func kubeconfigInputs(pass rule.Pass) []input {
	var inputs []input
	for _, config := range pass.Unit.Kubeconfigs {
		inputs = append(inputs, kubeconfigInput{config, config.Entries()})
	}
	return inputs
}

func (in kubeconfigInput) kind() string { return "Config" }

func (in kubeconfigInput) origin() (string, *object.Object) { return in.Root.Span().File(), nil }

func (in kubeconfigInput) term() *ast.Term { return inputTerm(in.Root) }

func (in kubeconfigInput) locate(r result) (finding.Finding, bool) {
	fault, known := r.fault(in.Root, r.path)
	if r.policy.builtIn {
		// A client looks only at the entries in use, and a provider can choose those from outside.
		fault.Severity = min(fault.Severity, in.entries.ReachOf(fault.At))
	}
	return fault.FindingIn(in.Kubeconfig, r.policy.ID, r.severity), known
}
