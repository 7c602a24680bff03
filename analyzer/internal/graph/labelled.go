package graph

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
	"github.com/klint-dev/klint/analyzer/internal/registry"
)

// selfLabelled returns a workload whose pods lack nothing but labels that they may give themselves: labels that known
// programs set, or any if their service account may change pods.
func (s *Scope) selfLabelled(ref *Reference) *object.Object {
	if ref.Selector == nil || ref.GroupKind != kinds.Pod {
		return nil
	}
	pods := s.own().pods()
	all := ref.Selector.requirements
	lacksOnlyKeys := func(o *object.Object) bool {
		labels := pods.labels(o)
		hasOtherValue := func(key string) bool { return labels.Get(key) != nil }
		return !slices.ContainsFunc(ref.Selector.Unmet(labels, o.GroupKind).Keys(), hasOtherValue)
	}
	isSetAtRuntime := func(wanted requirement) bool { return registry.IsRuntimePodLabel(wanted.key) }
	if rest := slices.DeleteFunc(slices.Clone(all), isSetAtRuntime); len(rest) < len(all) {
		if o := pick.FirstWhere(pods.matching(ref.namespaces(), rest), lacksOnlyKeys); o != nil {
			return o
		}
	}
	return pick.FirstWhere(Derived(s, findLabellers).workloads, func(o *object.Object) bool {
		return slices.Contains(ref.namespaces(), o.Namespace) && lacksOnlyKeys(o)
	})
}

// labellers are the workloads of a unit whose service account may change pods.
type labellers struct{ workloads []*object.Object }

func findLabellers(s *Scope) labellers {
	return labellers{s.workloadsThatMay("pods", "patch", "update")}
}

// serviceMaker returns a workload that may give its own pods a Service with their labels, as many operators do.
func (s *Scope) serviceMaker(ref *Reference) *object.Object {
	if ref.Selector == nil || ref.GroupKind != kinds.Service {
		return nil
	}
	return pick.FirstWhere(Derived(s, findServiceMakers).workloads, func(o *object.Object) bool {
		return ref.query().searches(o.Namespace) && ref.Selector.Matches(s.own().pods().labels(o)) != No
	})
}

// serviceMakers are the workloads of a unit whose service account may create Services.
type serviceMakers struct{ workloads []*object.Object }

func findServiceMakers(s *Scope) serviceMakers {
	return serviceMakers{s.workloadsThatMay("services", "create")}
}
