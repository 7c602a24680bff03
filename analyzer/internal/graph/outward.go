package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Label is one that a selector can ask for.
type Label struct{ key, text string }

// LabelsIn lists those of the units' Services and pods.
func LabelsIn(units []*object.Unit) map[Label]bool {
	labels := map[Label]bool{}
	for _, unit := range units {
		for _, o := range unit.Objects {
			for key, label := range selectedBy(o).Fields() {
				labels[Label{key, label.Text()}] = true
			}
		}
	}
	return labels
}

// TracesOf tells how another unit can depend on these objects, of whose labels some are lost.
func TracesOf(objects []*object.Object, lost map[Label]bool) object.Traces {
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
		selectable := selectableOf(o, lost)
		// A template's selector cannot be read, but often has the application's name.
		for _, key := range nameLabels {
			name(selectable.Labels[key], o.Kind)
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
		// Who reads a kubeconfig decides what it may hold.
		if secret := cmp.Or(o.Get("spec", "kubeConfig", "secretRef"), o.Get("spec", "credentials", "secretRef")).Get("name").Str(); secret != "" {
			traces.Clues = append(traces.Clues, []string{secret})
		}
	}
	slices.SortFunc(traces.Clues, slices.Compare)
	traces.Clues = slices.CompactFunc(traces.Clues, slices.Equal)
	return traces
}

func selectableOf(o *object.Object, lost map[Label]bool) object.Selectable {
	selectable := object.Selectable{Kind: o.Kind, Name: o.Name, Labels: map[string]string{}}
	for key, label := range selectedBy(o).Fields() {
		if selectable.Labels[key] = label.Text(); lost[Label{key, label.Text()}] {
			selectable.Lost = append(selectable.Lost, key)
		}
	}
	return selectable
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
