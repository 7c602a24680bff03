package graph

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// settingGroups hold custom kinds that only configure something. Any other may be an operator's, and make Services and pods.
var settingGroups = []string{
	kinds.GatewayGroup, monitoringGroup, certManager, traefikGroup, istioGroup, "security.istio.io", "projectcontour.io",
	"route.openshift.io", "apps.openshift.io", "elbv2.k8s.aws", "eks.amazonaws.com", "keda.sh", "autoscaling.k8s.io",
	"external-secrets.io", "bitnami.com", "secrets-store.csi.x-k8s.io", "flagger.app", "serving.knative.dev",
	"cloud.google.com", "networking.gke.io",
}

// deployers are followed while loading, which leaves a Maker for each that cannot be.
var deployers = []string{"Application", "ApplicationSet", "AppProject"}

func isOperatorResource(o *object.Object) bool {
	_, isWorkload := o.GroupKind.PodTemplate()
	switch {
	case o.BuiltIn(), isWorkload, slices.Contains(settingGroups, o.Group), strings.HasSuffix(o.Group, ".toolkit.fluxcd.io"):
		return false
	case o.Group == kinds.Rollout.Group:
		return !slices.Contains(deployers, o.Kind) && !strings.HasSuffix(o.Kind, "AnalysisTemplate")
	}
	return true
}

// MakersOf lists all that may make objects for a unit: its makers, and its operators' resources.
func MakersOf(unit *object.Unit) []object.Maker {
	makers := slices.Clone(unit.Makers)
	for _, o := range unit.Objects {
		if isOperatorResource(o) {
			makers = append(makers, object.Maker{Namespace: o.Namespace, What: o.String(), At: o.Span()})
		}
	}
	return makers
}

// operators holds one of the unit's operators' resources for each namespace, and for each name.
type operators struct{ byNamespace, byName map[string]*object.Object }

func (s *Scope) indexOperators() operators {
	index := operators{map[string]*object.Object{}, map[string]*object.Object{}}
	keep := func(in map[string]*object.Object, key string, o *object.Object) {
		if first := in[key]; first == nil || compareObjects(o, first) < 0 {
			in[key] = o
		}
	}
	for _, o := range s.unit.Objects {
		if !isOperatorResource(o) {
			continue
		}
		namespace := o.Namespace
		if o.NamespaceUnknown {
			namespace = anyNamespace
		}
		keep(index.byNamespace, namespace, o)
		keep(index.byName, o.Name, o)
		// An installer, such as k3s's HelmChart, lives in one namespace and fills another.
		if target := o.Get("spec", "targetNamespace").Str(); target != "" {
			keep(index.byNamespace, target, o)
		}
	}
	return index
}

// stems yields a name, and each start of it that a dash follows. Controllers name what they make after its source.
func stems(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := len(name); end > 0 && yield(name[:end]); {
			end = strings.LastIndexByte(name[:end], '-')
		}
	}
}

// operatorByGuess returns a resource after which the target is named, where `kubectl apply -n` may put both in one namespace.
func (s *Scope) operatorByGuess(ref *Reference) *object.Object {
	for _, word := range ref.words() {
		for stem := range stems(word) {
			if o := s.operators().byName[stem]; o != nil && (o.NamespaceGuessed || ref.namespaceGuessed) {
				return o
			}
		}
	}
	return nil
}

// gatewayBehind returns the Gateway whose proxy the reference is for. Controllers give that a label
// that ends in gateway-name, and Istio names its Deployment and Service GATEWAY-CLASS.
func (s *Scope) gatewayBehind(ref *Reference) *object.Object {
	if ref.Selector != nil {
		for _, wanted := range ref.Selector.requirements {
			if !strings.HasSuffix(wanted.key, "gateway-name") {
				continue
			}
			return firstWhere(s.graph.world().byKind[kinds.Gateway], func(gateway *object.Object) bool {
				return !wanted.isPair() || gateway.Name == wanted.values[0]
			})
		}
		return nil
	}
	for stem := range stems(ref.name) {
		for _, gateway := range s.graph.world().named(kinds.Gateway, stem) {
			if stem+"-"+gateway.Get("spec", "gatewayClassName").Str() == ref.name {
				return gateway
			}
		}
	}
	return nil
}

// makerFor returns something that may make the target where klint cannot see it.
func (s *Scope) makerFor(ref *Reference) *object.Maker {
	namespaces := ref.namespaces()
	for i, maker := range s.unit.Makers {
		if maker.Namespace == "" || ref.namespaceGuessed || slices.Contains(namespaces, maker.Namespace) {
			return &s.unit.Makers[i]
		}
	}
	for _, namespace := range append(slices.Clip(namespaces), anyNamespace) {
		if operator := s.operators().byNamespace[namespace]; operator != nil {
			return operatorOf(operator)
		}
	}
	if source := cmp.Or(s.operatorByGuess(ref), s.gatewayBehind(ref)); source != nil {
		return operatorOf(source)
	}
	// A Service that ships with a workload of its own name is meant for that, whatever else the namespace gets.
	if ref.Selector != nil && ref.From.GroupKind == kinds.Service && s.hasWorkload(ref.From.Namespace, ref.From.Name) {
		return nil
	}
	return s.neighbouringMaker(namespaces)
}

func (s *Scope) hasWorkload(namespace, name string) bool {
	return slices.ContainsFunc([]kinds.GroupKind{kinds.Deployment, kinds.StatefulSet, kinds.DaemonSet}, func(kind kinds.GroupKind) bool {
		return s.workloads()[object.Key{GroupKind: kind, Namespace: namespace, Name: name}]
	})
}

// neighbouringMaker asks the other units, whose makers count only in a namespace that they state.
func (s *Scope) neighbouringMaker(namespaces []string) *object.Maker {
	for _, unit := range s.graph.units {
		if unit == s.unit {
			continue
		}
		for i, maker := range unit.Makers {
			if slices.Contains(namespaces, maker.Namespace) && !s.isVariant(unit) {
				return &unit.Makers[i]
			}
		}
		for _, namespace := range namespaces {
			if operator := s.graph.scopes[unit].operators().byNamespace[namespace]; operator != nil && unit.Built && !operator.NamespaceGuessed && !s.isVariant(unit) {
				return operatorOf(operator)
			}
		}
	}
	return nil
}

func operatorOf(resource *object.Object) *object.Maker {
	return &object.Maker{What: "the operator of " + resource.String(), At: resource.Span()}
}

// selfAssignedLabels are set on running pods by the programs in them, or by an injector.
var selfAssignedLabels = []string{"role", "spilo-role", "vault-active", "vault-sealed", "vault-initialized", "redis-role", "isMaster", "master", "leader", "security.istio.io/tlsMode"}

// selfLabelled returns pods that lack nothing but labels which they may give themselves.
func (s *Scope) selfLabelled(ref *Reference) *object.Object {
	if ref.Selector == nil || ref.GroupKind != kinds.Pod {
		return nil
	}
	isSelfAssigned := func(wanted requirement) bool { return slices.Contains(selfAssignedLabels, wanted.key) }
	rest := slices.DeleteFunc(slices.Clone(ref.Selector.requirements), isSelfAssigned)
	if len(rest) == len(ref.Selector.requirements) {
		return nil
	}
	pods := s.own().pods()
	for _, o := range pods.matching(ref.namespaces(), rest) {
		if !slices.ContainsFunc(ref.Selector.Unmet(pods.labels(o), o.GroupKind).Keys(), func(key string) bool { return pods.labels(o).Get(key) != nil }) {
			return o
		}
	}
	return nil
}
