package graph

import (
	"fmt"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// NamesOf gives the words by which another unit can refer to an object that has changed, or is on
// one side only. Each leads to the kinds that it is a name of, or to "" if it is the kind that a CRD defines.
func NamesOf(before, after *object.Object) map[string][]string {
	names := map[string][]string{}
	add := func(word, kind string) {
		if word != "" && !slices.Contains(names[word], kind) {
			names[word] = append(names[word], kind)
		}
	}
	for _, o := range withProducts(slices.DeleteFunc([]*object.Object{before, after}, func(o *object.Object) bool { return o == nil })) {
		if defined, _ := o.Defines(); o.GroupKind != kinds.Namespace {
			add(o.Name, o.Kind)
			add(defined.Kind, "")
		}
	}
	for _, sides := range [][2]*object.Object{{before, after}, {after, before}} {
		o, other := sides[0], sides[1]
		for key, label := range selectedBy(o).Fields() {
			if slices.Contains(nameLabels, key) || other != nil && !label.Equal(selectedBy(other).Get(key)) {
				add(label.Str(), o.Kind)
			}
		}
	}
	return names
}

// selectedBy returns the labels that a selector of another unit can match.
func selectedBy(o *object.Object) *value.Node {
	switch {
	case o == nil:
		return nil
	case o.GroupKind == kinds.Service:
		return o.Labels()
	}
	return o.PodTemplate().Get("metadata", "labels")
}

// steeringKinds change what a reference to a Service or a Gateway must meet, without being its target.
var steeringKinds = []string{
	kinds.IngressClass.Kind, "IngressClassParams", "AlbConfig", gatewayClass.Kind, ReferenceGrant.Kind, Prometheus.Kind, PrometheusAgent.Kind,
}

// IsSteeredBy reports whether one of the objects bears on a reference whose target another unit has, or may have.
func (s *Scope) IsSteeredBy(objects []*object.Object) bool {
	reachesFor := func(kind kinds.GroupKind) bool {
		return slices.ContainsFunc(s.references, func(ref *Reference) bool { return ref.GroupKind == kind && (ref.borrowed || ref.Reason > sought) })
	}
	steers := slices.ContainsFunc(objects, func(o *object.Object) bool { return slices.Contains(steeringKinds, o.Kind) || albFlagsOf(o) != nil })
	admits := slices.ContainsFunc(objects, func(o *object.Object) bool { return o.GroupKind == kinds.Namespace })
	return steers && reachesFor(kinds.Service) || (steers || admits) && reachesFor(kinds.Gateway)
}

// Outcomes describes how each of the unit's references ended, for comparison with another graph of the same unit.
func (s *Scope) Outcomes() []string {
	outcomes := make([]string, len(s.references))
	for i, ref := range s.references {
		outcomes[i] = fmt.Sprint(ref.Status, ref.Reason, len(ref.Targets))
	}
	return outcomes
}
