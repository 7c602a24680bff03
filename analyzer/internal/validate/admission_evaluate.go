package validate

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	serveradmission "k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/authorization/authorizer"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// evaluation is one policy's judging of a request, under one binding.
type evaluation struct {
	*policyRequest
	policy  *admissionPolicy
	binding *object.Object
	match   match
	// parameters is nil where the policy takes none.
	parameters *object.Object
}

// applyPolicies follows the plugin's dispatcher, which cannot be used itself: it needs a cluster, stops at the first
// denial, and does not tell a denial from the lack of what it needs.
func (r *admissionRequest) applyPolicies(ctx context.Context) {
	a := r.admission
	// The server spares policies and bindings, so that a bad one can be removed.
	if len(a.bindings()) == 0 || r.kind.Group == admissionGroup && strings.Contains(r.kind.Kind, "AdmissionPolicy") {
		return
	}
	request := r.forPolicies()
	for _, key := range a.bindings() {
		if binding := a.lookup.InForce(r.object, key); binding != nil && denies(binding) && request != nil {
			request.applyBinding(ctx, binding)
		}
	}
}

func (r *policyRequest) applyBinding(ctx context.Context, binding *object.Object) {
	a := r.admission
	spec := a.validator.binding(binding)
	if spec == nil {
		return
	}
	written := a.lookup.InForce(binding, object.Key{GroupKind: policyKind, Name: spec.PolicyName})
	if written == nil {
		return
	}
	e := evaluation{policyRequest: r, policy: a.validator.policy(written), binding: binding}
	if e.policy == nil {
		return
	}
	e.match = r.matches(e.policy.spec.MatchConstraints)
	if e.match.answer != graph.No {
		e.match.answer = min(e.match.answer, r.matches(spec.MatchResources).answer)
	}
	if e.match.answer == graph.No || e.policy.validator() == nil {
		return
	}
	parameters, known := r.parameters(e.policy, spec.ParamRef)
	if !known {
		e.noteUndecided(r.object.Get("kind"), "its parameters are not in the input")
	}
	for _, e.parameters = range parameters {
		e.evaluate(ctx)
	}
}

func (e *evaluation) evaluate(ctx context.Context) {
	if _, isGivenUp := e.admission.exhausted.Load(e.policy); isGivenUp {
		return
	}
	external, err := e.external(e.match.kind)
	if err != nil {
		return
	}
	attributes := &serveradmission.VersionedAttributes{Attributes: e.attributes, VersionedKind: e.match.kind}
	attributes.UpdateObject(external)
	var parameters runtime.Object
	if e.parameters != nil {
		parameters = &unstructured.Unstructured{Object: plain(e.parameters.Root).(map[string]any)}
	}
	var namespace *corev1.Namespace
	if e.attributes.GetNamespace() != "" && e.object.GroupKind != kinds.Namespace {
		namespace = e.typedNamespace()
	}
	nobody := authorizer.AuthorizerFunc(func(context.Context, authorizer.Attributes) (authorizer.Decision, string, error) {
		return authorizer.DecisionNoOpinion, "", nil
	})
	decisions := e.policy.validator().Validate(
		ctx, e.match.resource, attributes, parameters, namespace, celconfig.RuntimeCELCostBudget, nobody,
	).Decisions
	if slices.ContainsFunc(decisions, isOutOfBudget) {
		e.admission.exhausted.Store(e.policy, true)
		return
	}
	for i, decision := range decisions {
		if len(decisions) != len(e.policy.spec.Validations) {
			// The policy failed as a whole, as it does for an error in a match condition.
			i = len(e.policy.spec.Validations)
		}
		if decision.Action == validating.ActionDeny {
			e.report(i, decision)
		}
	}
}

// report takes the denial by the ith validation.
func (e *evaluation) report(i int, decision validating.PolicyDecision) {
	reads := e.policy.reads[i]
	at := e.fieldReadBy(reads)
	if why := e.undecided(reads, decision); why != "" {
		e.noteUndecided(at, why)
		return
	}
	fault := rule.Fault{
		Severity: finding.Error,
		At:       at,
		Message:  fmt.Sprintf("%s denies %s: %s", e.policy.object, e.subject(), e.messageOf(i, decision)),
		Help:     fmt.Sprintf("Meet the policy, or leave the object out of the binding %s.", e.binding.Name),
		Target:   e.policy.object.Name + " " + strconv.Itoa(i),
	}
	switch {
	case e.basis == byMetadata && len(e.written) == 0 && strings.Contains(reads, "object.spec"):
		fault.Severity = finding.Warning
		fault.Help += " Its CRD is not at hand, and may give it defaults."
	case e.mayBeMutated():
		fault.Severity = finding.Warning
		fault.Help += " A mutating policy of the input may change it first."
	}
	// One policy may match a workload and its pods, or have several bindings.
	if !slices.ContainsFunc(e.denials, func(other denial) bool { return other.Target == fault.Target }) {
		authority := e.policy.object
		if !graph.ShareCluster(e.object, e.binding) {
			authority = e.binding
		}
		e.deny(AdmissionDenied, authority, fault).by = e.policy
	}
}

// undecided says why the server may decide otherwise. It is empty if the input holds all that the validation reads.
func (e *evaluation) undecided(reads string, decision validating.PolicyDecision) string {
	hasNoDefaults := e.basis == byMetadata && len(e.written) == 0 || e.parameters != nil && e.parameters.GroupKind != kinds.ConfigMap
	switch {
	case strings.Contains(reads, "userInfo"), strings.Contains(reads, "authorizer"):
		return "it depends on who applies the object"
	case e.match.answer == graph.Maybe:
		return "it selects by labels that the input does not show"
	case strings.Contains(reads, "namespaceObject") && (e.namespace == nil || holdsUnknown(e.namespace.Root)),
		strings.Contains(reads, ".namespace") && e.isNamespaceOpen():
		return "it reads a namespace that the input does not show"
	case e.readsOpenValue(reads):
		return "it reads a value that is filled in later"
	case decision.Evaluation == validating.EvalError && hasNoDefaults:
		return "it reads a field that may have a default"
	}
	return ""
}

// freeFormMaps have keys of the user's choice, which an expression may loop over without naming them.
var freeFormMaps = []string{"labels", "annotations", "data", "stringData", "limits", "requests", "nodeSelector", "matchLabels"}

func (e *evaluation) readsOpenValue(reads string) bool {
	return slices.ContainsFunc(e.uncertainPaths, func(uncertain path) bool {
		name := uncertain.name()
		if holder := uncertain.parent().name(); slices.Contains(freeFormMaps, holder) {
			name = strings.Replace(holder, "stringData", "data", 1)
		}
		return e.written.overlaps(uncertain) && strings.Contains(reads, name)
	})
}

// noteUndecided gives one note a policy, since it may concern every object.
func (e *evaluation) noteUndecided(at *value.Node, why string) {
	note := e.deny(AdmissionDenied, e.policy.object, rule.Fault{
		Severity: finding.Note,
		At:       at,
		Message:  fmt.Sprintf("%s may deny %s, but %s", e.policy.object, e.subject(), why),
		Help:     "Try it with `kubectl apply --dry-run=server`.",
		Target:   e.policy.object.Name,
	})
	note.Once = AdmissionDenied + " " + e.policy.object.Name + " " + why
	note.by = e.policy
}

// messageOf gives the server's message, unless an expression may have made that from a secret.
func (e *evaluation) messageOf(i int, decision validating.PolicyDecision) string {
	message := decision.Message
	if holds(e.object.Root, (*value.Node).IsSecret) || e.parameters != nil && holds(e.parameters.Root, (*value.Node).IsSecret) {
		message = "an expression fails"
		if i < len(e.policy.spec.Validations) {
			validation := e.policy.spec.Validations[i]
			message = cmp.Or(validation.Message, "failed expression: "+validation.Expression)
		}
	}
	return source.Clip(strings.TrimSuffix(strings.Join(strings.Fields(message), " "), "."), longestDetail)
}

var objectField = lazy.Regexp(`\bobject((?:\.\??\w+)+)`)

// fieldReadBy returns the deepest field of the object that the expression names, where the first such is.
func (e *evaluation) fieldReadBy(reads string) *value.Node {
	best, bestSteps := e.object.Get("kind"), 0
	for _, field := range objectField().FindAllStringSubmatch(reads, -1) {
		names := strings.Split(strings.ReplaceAll(field[1], "?", ""), ".")[1:]
		if node, steps := e.written.child(names...).follow(e.object.Root); steps > bestSteps {
			best = node
			bestSteps = steps
		}
	}
	return best
}
