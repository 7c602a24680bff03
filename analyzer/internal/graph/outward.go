package graph

import (
	"fmt"
	"maps"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// TracesOf tells how another unit can depend on these objects, or on anything that one of the words names.
func TracesOf(objects []*object.Object, words []string) object.Traces {
	traces := object.Traces{Names: map[string][]string{}}
	name := func(word, kind string) {
		if word != "" && !slices.Contains(traces.Names[word], kind) {
			traces.Names[word] = append(traces.Names[word], kind)
		}
	}
	for _, o := range withProducts(objects) {
		if o.GroupKind != kinds.Namespace {
			name(o.Name, o.Kind)
		}
		selectable := object.Selectable{Kind: o.Kind, Name: o.Name, Labels: map[string]string{}}
		for key, label := range selectedBy(o).Fields() {
			// A template's selector cannot be read, but often has the application's name.
			if selectable.Labels[key] = label.Text(); slices.Contains(nameLabels, key) {
				name(label.Str(), o.Kind)
			}
		}
		if len(selectable.Labels) > 0 && !slices.ContainsFunc(traces.Selectable, func(known object.Selectable) bool {
			return known.Kind == o.Kind && known.Name == o.Name && maps.Equal(known.Labels, selectable.Labels)
		}) {
			traces.Selectable = append(traces.Selectable, selectable)
		}
		traces.Clues = append(traces.Clues, steeringClues(o)...)
		if defined, _ := o.Defines(); defined.Kind != "" {
			traces.Clues = append(traces.Clues, []string{defined.Group + "/", "kind: " + defined.Kind}, []string{defined.Group + "/", `"` + defined.Kind + `"`})
		}
	}
	for _, word := range words {
		traces.Clues = append(traces.Clues, []string{word})
	}
	slices.SortFunc(traces.Clues, slices.Compare)
	traces.Clues = slices.CompactFunc(traces.Clues, slices.Equal)
	return traces
}

// NewlyInhabited lists the namespaces in which the objects are the first pods or the first Services, beside those of the units.
func NewlyInhabited(units []*object.Unit, objects []*object.Object) []string {
	arrivals := inhabitantsOf(withProducts(objects))
	for _, unit := range units {
		if len(arrivals) == 0 {
			break
		}
		for namespace, here := range inhabitantsOf(unit.Objects) {
			left := arrivals[namespace]
			if arrivals[namespace] = (inhabitants{left.pods && !here.pods, left.services && !here.services && !here.pods}); arrivals[namespace] == (inhabitants{}) {
				delete(arrivals, namespace)
			}
		}
	}
	return slices.Sorted(maps.Keys(arrivals))
}

func selectedBy(o *object.Object) *value.Node {
	if o.GroupKind == kinds.Service {
		return o.Labels()
	}
	return o.PodTemplate().Get("metadata", "labels")
}

// steeringClues is empty unless the object changes what references must meet, without being their target.
func steeringClues(o *object.Object) (clues [][]string) {
	switch o.Kind {
	case ReferenceGrant.Kind:
		for from := range o.Get("spec", "from").Items() {
			clues = append(clues, []string{from.Get("kind").Str(), o.Namespace})
		}
	case kinds.Namespace.Kind:
		clues = [][]string{{"parentRefs", o.Name}}
	case gatewayClass.Kind:
		clues = [][]string{{"parentRefs"}}
	case kinds.IngressClass.Kind, "IngressClassParams", "AlbConfig":
		clues = [][]string{{kinds.Ingress.Kind}}
	case Prometheus.Kind, PrometheusAgent.Kind:
		clues = [][]string{{ServiceMonitor.Kind}, {PodMonitor.Kind}}
	case "ServiceEntry":
		clues = [][]string{{"VirtualService"}}
	}
	if albFlagsOf(o) != nil {
		clues = [][]string{{kinds.Ingress.Kind}, {"LoadBalancer"}}
	}
	return clues
}

// IsSteeredBy reports whether one of the objects may bear on a reference whose target another unit has, or may have.
func (s *Scope) IsSteeredBy(objects []*object.Object) bool {
	reachesFor := func(kind kinds.GroupKind) bool {
		return slices.ContainsFunc(s.references, func(ref *Reference) bool { return ref.GroupKind == kind && (ref.borrowed || ref.Reason > sought) })
	}
	gateways, services := reachesFor(kinds.Gateway), reachesFor(kinds.Service)
	return (gateways || services) && slices.ContainsFunc(objects, func(o *object.Object) bool {
		return len(steeringClues(o)) > 0 && (gateways || o.GroupKind != kinds.Namespace)
	})
}

// Outcomes describes how each of the unit's references ended, for comparison with another graph of the same unit.
func (s *Scope) Outcomes() []string {
	outcomes := make([]string, len(s.references))
	for i, ref := range s.references {
		outcomes[i] = fmt.Sprint(ref.Status, ref.Reason, len(ref.Targets))
	}
	return outcomes
}
