package validate

import (
	"fmt"
	"slices"
	"strings"

	registration "k8s.io/api/admissionregistration/v1"
	"k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/matchconditions"
	"k8s.io/apiserver/pkg/cel/environment"
	registrationdefaults "k8s.io/kubernetes/pkg/apis/admissionregistration/v1"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

const admissionGroup = "admissionregistration.k8s.io"

var (
	policyKind  = kinds.GroupKind{Group: admissionGroup, Kind: "ValidatingAdmissionPolicy"}
	bindingKind = kinds.GroupKind{Group: admissionGroup, Kind: "ValidatingAdmissionPolicyBinding"}
)

// admissionPolicy is a ValidatingAdmissionPolicy of the input.
type admissionPolicy struct {
	object *object.Object
	spec   registration.ValidatingAdmissionPolicySpec
	// validator is compiled when an object first matches. It is nil if an expression does not compile, for which
	// the server refuses the policy itself.
	validator func() validating.Validator
	// reads holds all the CEL that decides each validation. That of the whole policy comes last.
	reads []string
}

// denies reports whether a binding refuses requests. Others only warn or audit.
func denies(binding *object.Object) bool {
	for action := range binding.Get("spec", "validationActions").Items() {
		if action.Str() == string(registration.Deny) {
			return true
		}
	}
	return false
}

// binding returns the spec of a binding after its defaults, or nil if that is not valid or not all known.
func (v *Validator) binding(o *object.Object) *registration.ValidatingAdmissionPolicyBindingSpec {
	return v.bindings.Get(o.Root, func() *registration.ValidatingAdmissionPolicyBindingSpec {
		typed := &registration.ValidatingAdmissionPolicyBinding{}
		if holdsUnknown(o.Get("spec")) || !decodeAside(o, kinds.Newest, o.Get("spec"), &typed.Spec) {
			return nil
		}
		registrationdefaults.SetObjectDefaults_ValidatingAdmissionPolicyBinding(typed)
		return &typed.Spec
	})
}

// policy is nil for one that is not valid or not all known.
func (v *Validator) policy(o *object.Object) *admissionPolicy {
	return v.policies.Get(o, func() *admissionPolicy {
		typed := &registration.ValidatingAdmissionPolicy{}
		if holdsUnknown(o.Get("spec")) || !decodeAside(o, kinds.Newest, o.Get("spec"), &typed.Spec) || typed.Spec.MatchConstraints == nil {
			return nil
		}
		registrationdefaults.SetObjectDefaults_ValidatingAdmissionPolicy(typed)
		p := &admissionPolicy{object: o, spec: typed.Spec}
		// Each cluster's copy of a policy shares its values with the others.
		p.validator = func() validating.Validator { return v.compiled.Get(o.Root, p.compile) }
		for _, validation := range p.spec.Validations {
			p.reads = append(p.reads, p.withDependencies(validation.Expression))
		}
		p.reads = append(p.reads, p.withDependencies(strings.Join(p.reads, "\n")))
		return p
	})
}

// withDependencies adds the match conditions to an expression, and the variables that either uses.
func (p *admissionPolicy) withDependencies(expression string) string {
	text := expression
	for _, condition := range p.spec.MatchConditions {
		text += "\n" + condition.Expression
	}
	// A variable may use only those before it.
	for _, variable := range slices.Backward(p.spec.Variables) {
		if strings.Contains(text, "variables."+variable.Name) {
			text += "\n" + variable.Expression
		}
	}
	return text
}

// compile follows compilePolicy of the plugin, which is not exported. Audit annotations are left out.
func (p *admissionPolicy) compile() validating.Validator {
	const mode = environment.StoredExpressions
	compiler, err := cel.NewCompositedCompiler(environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()))
	if err != nil {
		return nil
	}
	declared := cel.OptionalVariableDeclarations{HasParams: p.spec.ParamKind != nil, HasAuthorizer: true}
	for _, variable := range p.spec.Variables {
		named := &validating.Variable{Name: variable.Name, Expression: variable.Expression}
		if compiler.CompileAndStoreVariable(named, declared, mode).Error != nil {
			return nil
		}
	}
	var conditions, validations []cel.ExpressionAccessor
	for _, condition := range p.spec.MatchConditions {
		conditions = append(conditions, new(matchconditions.MatchCondition(condition)))
	}
	messages := make([]cel.ExpressionAccessor, len(p.spec.Validations))
	for i, validation := range p.spec.Validations {
		validations = append(validations, &validating.ValidationCondition{Expression: validation.Expression, Message: validation.Message})
		if validation.MessageExpression != "" {
			messages[i] = &validating.MessageExpressionCondition{MessageExpression: validation.MessageExpression}
		}
	}
	matching := compiler.CompileCondition(conditions, declared, mode)
	checking := compiler.CompileCondition(validations, declared, mode)
	wording := compiler.CompileCondition(messages, cel.OptionalVariableDeclarations{HasParams: declared.HasParams}, mode)
	if len(slices.Concat(matching.CompilationErrors(), checking.CompilationErrors(), wording.CompilationErrors())) > 0 {
		return nil
	}
	var matcher matchconditions.Matcher
	if len(conditions) > 0 {
		matcher = matchconditions.NewMatcher(matching, p.spec.FailurePolicy, "policy", "validate", p.object.Name)
	}
	return validating.NewValidator(checking, matcher, compiler.CompileCondition(nil, declared, mode), wording, p.spec.FailurePolicy, nil)
}

// isOutOfBudget knows the two errors by which CEL stops an expression that does not end.
func isOutOfBudget(decision validating.PolicyDecision) bool {
	return decision.Evaluation == validating.EvalError &&
		(strings.Contains(decision.Message, "cost limit exceeded") || strings.Contains(decision.Message, "out of cost budget"))
}

func (p *admissionPolicy) exhaustedFinding() finding.Finding {
	fault := rule.Fault{
		Object:  p.object,
		At:      p.object.Get("spec", "validations"),
		Message: fmt.Sprintf("%s runs out of CEL's cost budget, so the API server denies the request", p.object),
		Help:    "Look for nested loops in its expressions. klint left the policy out for the objects beside that one.",
	}
	if *p.spec.FailurePolicy == registration.Ignore {
		fault.Severity = finding.Warning
		fault.Message = fmt.Sprintf("%s runs out of CEL's cost budget, so the API server skips it", p.object)
	}
	return fault.Finding(AdmissionDenied, finding.Error)
}
