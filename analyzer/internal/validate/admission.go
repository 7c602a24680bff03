package validate

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"sync"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apiserver/pkg/admission/plugin/policy/validating"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// admission stands for the admission plugins of one unit's cluster, as far as the input configures them.
type admission struct {
	validator *Validator
	lookup    graph.Lookup
	// bindings are the keys of the ValidatingAdmissionPolicyBindings that the unit may meet.
	bindings func() []object.Key
	// mutated tells whether a mutating policy of the input may change the objects of a kind.
	mutated lazy.Map[string, bool]
	// exhausted holds each policy that has run out of its cost budget, as a *admissionPolicy.
	exhausted sync.Map
}

// authorities remembers the objects that configure admission, as Go types. Each is read once for all units.
type authorities struct {
	limitRanges lazy.Map[*value.Node, *corev1.LimitRange]
	bindings    lazy.Map[*value.Node, *registration.ValidatingAdmissionPolicyBindingSpec]
	policies    lazy.Map[*object.Object, *admissionPolicy]
	compiled    lazy.Map[*value.Node, validating.Validator]
}

// Admitting returns a validator that also takes the objects of one unit through admission.
func (v *Validator) Admitting(lookup graph.Lookup) *Validator {
	other := *v
	other.admission = &admission{
		validator: v,
		lookup:    lookup,
		bindings:  sync.OnceValue(func() []object.Key { return lookup.Keys(bindingKind, denies) }),
	}
	return &other
}

// admissionRequest is the creation of an object, or of one that a controller makes from it.
type admissionRequest struct {
	*objectValidator
	kind schema.GroupVersionKind
	// created is the object after defaulting, in the server's internal type or unstructured.
	created runtime.Object
	// written is the path of what the object is made from: a pod template, a claim template, or the root.
	written path
}

// denial is a finding of admission.
type denial struct {
	finding.Finding
	// by is the ValidatingAdmissionPolicy that gave it, if one did.
	by *admissionPolicy
}

// passAdmission judges an object that has passed validation, and the pods and claims that are made from it.
func (ov *objectValidator) passAdmission(ctx context.Context, kind schema.GroupVersionKind, created runtime.Object) {
	a := ov.admission
	if a == nil || !ov.isAccepted() {
		return
	}
	o := ov.object
	hasPods := o.PodTemplate() != nil
	var namespace *object.Object
	var limits []*object.Object
	if hasPods {
		namespace = a.lookup.NamespaceOf(o)
	}
	if hasPods || o.GroupKind == kinds.Claim {
		limits = a.lookup.LimitRangesOf(o)
	}
	if !enforcesPodSecurity(namespace) && len(limits) == 0 && len(a.bindings()) == 0 {
		return
	}
	ov.markOpenValues()
	for _, request := range ov.requests(kind, created) {
		// This is the server's order. A LimitRange gives its defaults before the others see the pod.
		request.applyLimitRanges(ctx, limits)
		request.enforcePodSecurity(namespace)
		request.applyPolicies(ctx)
	}
}

// deny reports what an object of the input, the authority, refuses.
func (r *admissionRequest) deny(id string, authority *object.Object, fault rule.Fault) *denial {
	fault.Object = r.object
	fault.Related = []source.Related{authority.Related()}
	// Whatever applies a parked unit may send it elsewhere, or add what it lacks.
	fault.Missing = true
	if fault.Severity == finding.Error && !graph.ShareCluster(r.object, authority) {
		fault.Severity = finding.Warning
		fault.Help += " The input does not show that both go to one cluster."
	}
	r.denials = append(r.denials, denial{Finding: fault.Finding(id, finding.Error)})
	return &r.denials[len(r.denials)-1]
}

// subject names what is refused.
func (r *admissionRequest) subject() string {
	switch {
	case len(r.written) == 0:
		return r.object.String()
	case r.kind.Kind == kinds.Claim.Kind:
		return "the claims of " + r.object.String()
	}
	return "the pods of " + r.object.String()
}

// hasOpen reports whether a value under one of the keys is filled in later.
func (r *admissionRequest) hasOpen(names ...string) bool {
	return slices.ContainsFunc(r.uncertainPaths, func(uncertain path) bool {
		if uncertain.holds(r.written.child("spec")) {
			return true
		}
		isList := slices.Contains([]string{"containers", "initContainers"}, uncertain.name())
		return r.written.holds(uncertain) && (isList || uncertain.passes(names...))
	})
}

// findings turns the denials of a unit's objects into its findings.
func (a *admission) findings(results []result) []finding.Finding {
	if a == nil {
		return nil
	}
	var findings []finding.Finding
	for _, judged := range results {
		for _, denied := range judged.denials {
			// Which objects such a policy saw before it was given up depends on the order of the threads.
			if _, isGivenUp := a.exhausted.Load(denied.by); !isGivenUp {
				findings = append(findings, denied.Finding)
			}
		}
	}
	var givenUp []finding.Finding
	a.exhausted.Range(func(exhausted, _ any) bool {
		givenUp = append(givenUp, exhausted.(*admissionPolicy).exhaustedFinding())
		return true
	})
	slices.SortFunc(givenUp, func(a, b finding.Finding) int { return strings.Compare(a.Object, b.Object) })
	return finding.FirstOfEach(append(findings, givenUp...), map[string]bool{})
}

// decodeAside reads a part of an object that is not the one being judged into a Go type.
// It reports whether that has no wrong type and no unknown field.
func decodeAside(o *object.Object, version kinds.Version, node *value.Node, pointer any) bool {
	aside := &objectValidator{object: o, version: version}
	aside.shape = planFor(reflect.TypeOf(pointer))
	aside.decode(node, pointer)
	return len(aside.findings) == 0 && len(aside.unknownFields) == 0
}

// holdsUnknown reports whether any value in a tree is decided later.
func holdsUnknown(root *value.Node) bool { return holds(root, (*value.Node).IsUnknown) }

func holds(root *value.Node, fits func(*value.Node) bool) (found bool) {
	root.Walk(func(node *value.Node) bool {
		found = found || fits(node)
		return !found
	})
	return found
}
