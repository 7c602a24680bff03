package graph

import (
	"slices"
	"strings"
	"unicode"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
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

func (s *Scope) indexOperators() map[string]*object.Object {
	operators := map[string]*object.Object{}
	for _, o := range s.unit.Objects {
		namespace := o.Namespace
		if o.NamespaceUnknown {
			namespace = anyNamespace
		}
		if first := operators[namespace]; isOperatorResource(o) && (first == nil || compareObjects(o, first) < 0) {
			operators[namespace] = o
		}
	}
	return operators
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
		if operator := s.operators()[namespace]; operator != nil {
			return operatorOf(operator)
		}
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
			if operator := s.graph.scopes[unit].operators()[namespace]; operator != nil && unit.Built && !operator.NamespaceGuessed && !s.isVariant(unit) {
				return operatorOf(operator)
			}
		}
	}
	return nil
}

func operatorOf(resource *object.Object) *object.Maker {
	return &object.Maker{What: "the operator of " + resource.String(), At: resource.Span()}
}

type unreadIn struct {
	unit *object.Unit
	text *object.Unread
}

func isWordBreak(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '-' && r != '_' && r != '.'
}

func (g *Graph) indexUnread() map[string][]unreadIn {
	words := map[string][]unreadIn{}
	for _, unit := range g.units {
		for i := range unit.Unread {
			unread := unreadIn{unit, &unit.Unread[i]}
			for word := range strings.FieldsFuncSeq(unread.text.Text, isWordBreak) {
				if holders := words[word]; len(holders) == 0 || holders[len(holders)-1] != unread {
					words[word] = append(holders, unread)
				}
			}
		}
	}
	return words
}

// unreadNaming returns text that could not be read and holds the target's name or label values as whole words.
// One broken file must not mute the findings that have nothing to do with it.
func (s *Scope) unreadNaming(ref *Reference) *object.Maker {
	words := ref.words()
	if len(words) == 0 {
		return nil
	}
	holders := s.graph.unreadWords()
	for _, unread := range holders[words[0]] {
		lacksWord := slices.ContainsFunc(words[1:], func(word string) bool { return !slices.Contains(holders[word], unread) })
		if !lacksWord && (unread.unit == s.unit || !s.isVariant(unread.unit)) {
			return &object.Maker{What: "a file that could not be read", At: source.Start(unread.text.File)}
		}
	}
	return nil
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
