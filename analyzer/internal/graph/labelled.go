package graph

import (
	"cmp"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/value"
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
		if o := firstWhere(pods.matching(ref.namespaces(), rest), lacksOnlyKeys); o != nil {
			return o
		}
	}
	return firstWhere(Derived(s, findLabellers).workloads, func(o *object.Object) bool {
		return slices.Contains(ref.namespaces(), o.Namespace) && lacksOnlyKeys(o)
	})
}

// labellers are the workloads of a unit whose service account may change pods.
type labellers struct{ workloads []*object.Object }

func findLabellers(s *Scope) labellers {
	const rbac = "rbac.authorization.k8s.io"
	roles := map[[2]string]bool{}
	accounts := map[string]bool{}
	for _, kind := range []string{"Role", "ClusterRole"} {
		for _, role := range s.OfKind(kinds.GroupKind{Group: rbac, Kind: kind}) {
			if slices.ContainsFunc(slices.Collect(role.Get("rules").Items()), allowsLabelling) {
				roles[[2]string{kind, role.Name}] = true
			}
		}
	}
	for _, kind := range []string{"RoleBinding", "ClusterRoleBinding"} {
		for _, binding := range s.OfKind(kinds.GroupKind{Group: rbac, Kind: kind}) {
			if !roles[[2]string{binding.Get("roleRef", "kind").Str(), binding.Get("roleRef", "name").Str()}] {
				continue
			}
			for subject := range binding.Get("subjects").Items() {
				accounts[subject.Get("name").Str()] = true
			}
		}
	}
	if len(accounts) == 0 {
		return labellers{}
	}
	return labellers{where(s.own().pods().all, func(o *object.Object) bool {
		return accounts[cmp.Or(o.PodTemplate().Get("spec", "serviceAccountName").Str(), "default")]
	})}
}

func allowsLabelling(rule *value.Node) bool {
	lists := func(key string, words ...string) bool {
		return slices.ContainsFunc(slices.Collect(rule.Get(key).Items()), func(item *value.Node) bool {
			return item.Str() == "*" || slices.Contains(words, item.Str())
		})
	}
	return lists("resources", "pods") && lists("verbs", "patch", "update")
}
