package validate

import (
	"cmp"
	"slices"

	registration "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	serveradmission "k8s.io/apiserver/pkg/admission"
	"k8s.io/apiserver/pkg/admission/plugin/policy/matching"
	"k8s.io/apiserver/pkg/authentication/user"
	"k8s.io/kubernetes/pkg/api/legacyscheme"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
)

// policyRequest is a request as the plugin for ValidatingAdmissionPolicies sees it.
type policyRequest struct {
	*admissionRequest
	attributes serveradmission.Attributes
	// interfaces knows the other versions of the resource, by which a policy may name it.
	interfaces serveradmission.ObjectInterfaces
	// namespace is the object whose labels a namespaceSelector reads. It is nil if the input lacks it.
	namespace *object.Object
}

func (r *admissionRequest) forPolicies() *policyRequest {
	metadata, err := meta.Accessor(r.created)
	if err != nil {
		return nil
	}
	resource := r.kind.GroupVersion().WithResource(r.resource())
	equivalents := runtime.NewEquivalentResourceRegistry()
	equivalents.RegisterKindFor(resource, "", r.kind)
	for _, version := range legacyscheme.Scheme.VersionsForGroupKind(r.kind.GroupKind()) {
		equivalents.RegisterKindFor(version.WithResource(resource.Resource), "", version.WithKind(r.kind.Kind))
	}
	request := &policyRequest{
		admissionRequest: r,
		interfaces:       &serveradmission.RuntimeObjectInterfaces{EquivalentResourceMapper: equivalents},
		namespace:        r.admission.lookup.NamespaceOf(r.object),
	}
	namespace := metadata.GetNamespace()
	if r.object.GroupKind == kinds.Namespace {
		request.namespace = r.object
		namespace = metadata.GetName()
	}
	request.attributes = serveradmission.NewAttributesRecord(
		r.created, nil, r.kind, namespace, metadata.GetName(), resource, "",
		serveradmission.Create, &metav1.CreateOptions{}, false, &user.DefaultInfo{Name: "someone", Groups: []string{user.AllAuthenticated}},
	)
	return request
}

func (r *admissionRequest) resource() string {
	if len(r.written) == 0 && r.plural != "" {
		return r.plural
	}
	return guessResource(r.kind.Kind)
}

// criteria leaves out the namespaceSelector, for which the plugin would ask a cluster.
type criteria struct{ *registration.MatchResources }

func (c criteria) GetMatchResources() registration.MatchResources { return *c.MatchResources }

func (criteria) GetParsedNamespaceSelector() (labels.Selector, error) {
	return labels.Everything(), nil
}

func (c criteria) GetParsedObjectSelector() (labels.Selector, error) {
	return metav1.LabelSelectorAsSelector(c.ObjectSelector)
}

// match is the answer to whether a policy or a binding covers a request, with the version in which it reads the object.
type match struct {
	answer   graph.Match
	resource schema.GroupVersionResource
	kind     schema.GroupVersionKind
}

func (r *policyRequest) matches(resources *registration.MatchResources) match {
	if resources == nil {
		return match{answer: graph.Yes}
	}
	fits, resource, kind, err := matching.NewMatcher(nil, nil).Matches(r.attributes, r.interfaces, criteria{resources})
	if !fits || err != nil {
		return match{answer: graph.No}
	}
	answer := r.inNamespaces(resources.NamespaceSelector)
	if selector := resources.ObjectSelector; len(selector.MatchLabels)+len(selector.MatchExpressions) > 0 && r.hasOpen("labels") {
		answer = min(answer, graph.Maybe)
	}
	return match{answer, resource, kind}
}

// inNamespaces judges a namespaceSelector. Of a Namespace that the input lacks, only the label with its name is known.
func (r *policyRequest) inNamespaces(written *metav1.LabelSelector) graph.Match {
	selector, err := metav1.LabelSelectorAsSelector(written)
	if err != nil {
		return graph.No
	}
	if r.attributes.GetNamespace() == "" {
		return graph.Yes
	}
	known := labels.Set(r.typedNamespace().Labels)
	requirements, _ := selector.Requirements()
	answer := graph.Yes
	for _, requirement := range requirements {
		switch key := requirement.Key(); {
		case r.isNamespaceOpen(), key != corev1.LabelMetadataName && (r.namespace == nil || isOpen(r.namespace.Labels().Get(key))):
			answer = graph.Maybe
		case !requirement.Matches(known):
			return graph.No
		}
	}
	return answer
}

func (r *policyRequest) isNamespaceOpen() bool {
	return r.object.NamespaceGuessed || r.object.NamespaceUnknown || slices.ContainsFunc(r.uncertainPaths, func(uncertain path) bool {
		return slices.Equal(uncertain, keys("metadata", "namespace"))
	})
}

// typedNamespace is the request's Namespace, with what the input tells of it.
func (r *policyRequest) typedNamespace() *corev1.Namespace {
	namespace := &corev1.Namespace{Status: corev1.NamespaceStatus{Phase: corev1.NamespaceActive}}
	if r.namespace != nil {
		decodeAside(r.namespace, r.version, r.namespace.Get("metadata"), &namespace.ObjectMeta)
	}
	namespace.Name = r.attributes.GetNamespace()
	namespace.Labels = labels.Merge(namespace.Labels, labels.Set{corev1.LabelMetadataName: namespace.Name})
	return namespace
}

// parameters returns the objects that a binding passes to its policy. A nil one stands for none.
// It returns false if the input lacks them, or does not show them as the server will.
func (r *policyRequest) parameters(p *admissionPolicy, ref *registration.ParamRef) ([]*object.Object, bool) {
	if p.spec.ParamKind == nil || ref == nil {
		return []*object.Object{nil}, true
	}
	kind := registry.ParseKind(p.spec.ParamKind.APIVersion, p.spec.ParamKind.Kind)
	selector, err := metav1.LabelSelectorAsSelector(ref.Selector)
	if err != nil || kind == kinds.Secret {
		return nil, false
	}
	lookup := r.admission.lookup
	var found []*object.Object
	for _, key := range lookup.Keys(kind, func(o *object.Object) bool {
		return (!o.Namespaced() || o.Namespace == cmp.Or(ref.Namespace, r.attributes.GetNamespace())) &&
			(o.Name == ref.Name || ref.Name == "" && selector.Matches(labelsOf(o)))
	}) {
		parameters := lookup.InForce(r.object, key)
		if parameters == nil || holdsUnknown(parameters.Root) {
			return nil, false
		}
		found = append(found, parameters)
	}
	return found, len(found) > 0
}

func labelsOf(o *object.Object) labels.Set {
	set := labels.Set{}
	for key, label := range o.Labels().Fields() {
		set[key] = label.Text()
	}
	return set
}
