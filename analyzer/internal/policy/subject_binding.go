package policy

import (
	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

const rbacGroup = "rbac.authorization.k8s.io"

// bindingInput is a RoleBinding or a ClusterRoleBinding, with the role that it grants.
type bindingInput struct {
	objectInput
	scope *graph.Scope
}

func bindingInputs(pass rule.Pass) (inputs []input) {
	for o := range pass.Objects() {
		if o.Group == rbacGroup && o.Get("roleRef").IsSet() {
			inputs = append(inputs, bindingInput{objectInput{o}, pass.Graph})
		}
	}
	return inputs
}

func (in bindingInput) term() *ast.Term {
	granted := in.Get("roleRef")
	key := object.Key{GroupKind: kinds.GroupKind{Group: rbacGroup, Kind: granted.Get("kind").Str()}, Name: granted.Get("name").Str()}
	if key.Kind == "Role" {
		key.Namespace = in.Namespace
	}
	return ast.ObjectTerm(item("binding", inputTerm(in.Root)), item("role", inputTerm(in.scope.Find(in.Object, key).Get())))
}
