package graph

import (
	"iter"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
	"github.com/klint-dev/klint/analyzer/internal/registry"
)

// isOperatorResource reports whether an operator may make Services and pods from the object that klint cannot foresee.
func isOperatorResource(o *object.Object) bool {
	return !o.BuiltIn() && !registry.IsWorkload(o.GroupKind) && !registry.ConfiguresOnly(o.GroupKind)
}

// PossibleCreatorsOf lists all that may create objects for a unit: what loading found, and its operators' resources.
func PossibleCreatorsOf(unit *object.Unit) []object.PossibleCreator {
	creators := slices.Clone(unit.PossibleCreators)
	for _, o := range unit.Objects {
		if isOperatorResource(o) {
			creators = append(creators, object.PossibleCreator{Namespace: o.Namespace, What: o.String(), At: o.Span()})
		}
	}
	return creators
}

// operators holds one of the unit's operator resources for each namespace, and one for each name.
type operators struct {
	byNamespace, byName map[string]*object.Object
	// ofOtherKind holds one for each namespace whose kind is not that of the one in byNamespace.
	ofOtherKind map[string]*object.Object
}

func (s *Scope) indexOperators() operators {
	index := operators{map[string]*object.Object{}, map[string]*object.Object{}, map[string]*object.Object{}}
	keepFirst := func(in map[string]*object.Object, key string, o *object.Object) {
		if first := in[key]; first == nil || compareObjects(o, first) < 0 {
			in[key] = o
		}
	}
	resources := pick.Where(s.unit.Objects, isOperatorResource)
	for _, o := range resources {
		namespace := o.Namespace
		if o.NamespaceUnknown {
			namespace = anyNamespace
		}
		keepFirst(index.byNamespace, namespace, o)
		keepFirst(index.byName, o.Name, o)
		// An installer, such as k3s's HelmChart, lives in one namespace and fills another.
		if target := o.Get("spec", "targetNamespace").Str(); target != "" {
			keepFirst(index.byNamespace, target, o)
		}
	}
	for _, o := range resources {
		if first := index.byNamespace[o.Namespace]; first != nil && first.GroupKind != o.GroupKind {
			keepFirst(index.ofOtherKind, o.Namespace, o)
		}
	}
	return index
}

// possibleCreator returns something that may create the target where klint cannot see it, or nil.
func (s *Scope) possibleCreator(ref *Reference) *object.PossibleCreator {
	namespaces := ref.namespaces()
	for i, creator := range s.unit.PossibleCreators {
		if creator.Cluster != nil && creator.Cluster.Differs(s.unit.Cluster) {
			continue
		}
		if creator.Namespace == "" || ref.namespaceGuessed || slices.Contains(namespaces, creator.Namespace) {
			return &s.unit.PossibleCreators[i]
		}
	}
	for _, namespace := range append(slices.Clip(namespaces), anyNamespace) {
		if resource := s.operatorIn(namespace, ref); resource != nil {
			return operatorOf(resource)
		}
	}
	if resource := s.operatorByGuess(ref); resource != nil && resource != ref.From {
		return operatorOf(resource)
	}
	if gateway := s.gatewayBehind(ref); gateway != nil {
		return operatorOf(gateway)
	}
	if workload := s.serviceMaker(ref); workload != nil {
		return &object.PossibleCreator{What: workload.String() + ", which may create Services,", At: workload.Span()}
	}
	// A Service that comes with a workload of its own name is meant for that, whatever else the namespace gets.
	if ref.Selector != nil && ref.From.GroupKind == kinds.Service && s.hasWorkload(ref.From.Namespace, ref.From.Name) {
		return nil
	}
	return s.creatorElsewhere(namespaces)
}

// operatorIn returns an operator's resource in the namespace. What a kind refers to is not what it makes, so the
// referrer's own kind does not count.
func (s *Scope) operatorIn(namespace string, ref *Reference) *object.Object {
	resource := s.operators().byNamespace[namespace]
	if resource != nil && resource.GroupKind == ref.From.GroupKind {
		return s.operators().ofOtherKind[namespace]
	}
	return resource
}

// stems yields a name, and each start of it that a dash follows. Controllers name what they make after its source.
func stems(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '-') {
			if !yield(name[:end]) {
				return
			}
		}
	}
}

// operatorByGuess returns a resource that the target is named after, if `kubectl apply -n` may put both in one
// namespace.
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

// gatewayBehind returns the Gateway whose proxy the reference is for. Controllers give the proxy a label that ends in
// gateway-name, and some name its Deployment and Service GATEWAY-CLASS. Cilium's class may have any name.
func (s *Scope) gatewayBehind(ref *Reference) *object.Object {
	if ref.Selector != nil {
		for _, wanted := range ref.Selector.requirements {
			if !strings.HasSuffix(wanted.key, "gateway-name") {
				continue
			}
			return pick.FirstWhere(s.others.ofKind(kinds.Gateway), func(gateway *object.Object) bool {
				return !wanted.isPair() || gateway.Name == wanted.values[0]
			})
		}
		return nil
	}
	if name, isCiliums := strings.CutPrefix(ref.name, "cilium-gateway-"); isCiliums {
		return pick.FirstWhere(s.others.named(kinds.Gateway, name), ref.mayReach)
	}
	for stem := range stems(ref.name) {
		for _, gateway := range s.others.named(kinds.Gateway, stem) {
			if stem+"-"+gateway.Get("spec", "gatewayClassName").Str() == ref.name {
				return gateway
			}
		}
	}
	return nil
}

func (s *Scope) hasWorkload(namespace, name string) bool {
	for _, kind := range []kinds.GroupKind{kinds.Deployment, kinds.StatefulSet, kinds.DaemonSet} {
		if s.workloads()[object.Key{GroupKind: kind, Namespace: namespace, Name: name}] {
			return true
		}
	}
	return false
}

// creatorElsewhere asks the other units, whose possible creators count in a namespace that they state.
func (s *Scope) creatorElsewhere(namespaces []string) *object.PossibleCreator {
	var first placedCreator
	if s.unit.Cluster.IsKnown() {
		namespaces = append(slices.Clip(namespaces), "")
	}
	for _, namespace := range namespaces {
		for _, placed := range s.others.creatorsIn(namespace) {
			if !s.mayCreateFor(placed) {
				continue
			}
			if first.creator == nil || placed.rank < first.rank {
				first = placed
			}
			break
		}
	}
	return first.creator
}

// mayCreateFor reports whether another unit's creator acts in this unit's cluster. A source that
// states no namespace may fill any, so it counts only if that cluster is surely the same.
func (s *Scope) mayCreateFor(placed placedCreator) bool {
	creator := placed.creator
	switch {
	case placed.unit == s.unit:
		return false
	case creator.Cluster == nil:
		return creator.Namespace != "" && !s.isVariant(placed.unit)
	}
	relation := creator.Cluster.Relate(s.unit.Cluster)
	return relation == object.SameCluster || relation == object.UndecidedCluster && creator.Namespace != "" && !s.sharesWorkload(placed.unit)
}

func operatorOf(resource *object.Object) *object.PossibleCreator {
	return &object.PossibleCreator{What: "the operator of " + resource.String(), At: resource.Span(), Packaged: true}
}
