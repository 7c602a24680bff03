package policy

import (
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// budgetInput is a PodDisruptionBudget, with what it selects.
type budgetInput struct {
	objectInput
	scope *graph.Scope
}

func budgetInputs(pass rule.Pass) (inputs []input) {
	for _, o := range pass.Graph.OfKind(budgetKind) {
		if o.Role == object.Whole && o.MadeBy == nil {
			inputs = append(inputs, budgetInput{objectInput{o}, pass.Graph})
		}
	}
	return inputs
}

func (in budgetInput) term() *ast.Term {
	around := neighboursOf(in.scope)
	replicas := number{unknown: true}
	rival := ast.NullTerm()
	if selected := in.scope.SelectionOf(in.Object); selected != nil && len(selected.Targets) > 0 {
		replicas.unknown = selected.Open
		counted := map[object.Key]bool{}
		for _, workload := range selected.Targets {
			// Several with one key are alternatives or patches of one workload.
			if counted[workload.Key()] {
				continue
			}
			counted[workload.Key()] = true
			own := around.replicasOf(workload)
			replicas.count += own.count
			replicas.unknown = replicas.unknown || own.unknown || own.absent || workload.Role != object.Whole
			others := around.selecting(budgetKind, workload).sure
			if i := slices.IndexFunc(others, in.follows); i >= 0 {
				rival = ast.ObjectTerm(textItem("budget", others[i].Name), textItem("workload", workload.String()))
			}
		}
	}
	return ast.ObjectTerm(item("spec", inputTerm(in.Get("spec"))), item("replicas", replicas.term()), item("rival", rival))
}

// follows picks one of two budgets in a cluster, so that they give one finding between them.
func (in budgetInput) follows(other *object.Object) bool {
	return other.Name < in.Name && other.Role == object.Whole && graph.ShareCluster(in.Object, other)
}

func (in budgetInput) locate(r result) (finding.Finding, bool) {
	r.message = in.String() + " " + r.message
	return in.objectInput.locate(r)
}
