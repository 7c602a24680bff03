package graph

import (
	"cmp"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// workloadsThatMay lists the unit's workloads whose service account has one of the verbs on a resource.
func (s *Scope) workloadsThatMay(resource string, verbs ...string) []*object.Object {
	allows := func(rule *value.Node) bool {
		return listsAny(rule.Get("resources"), resource) && listsAny(rule.Get("verbs"), verbs...)
	}
	const rbac = "rbac.authorization.k8s.io"
	roles := map[[2]string]bool{}
	accounts := map[string]bool{}
	for _, kind := range []string{"Role", "ClusterRole"} {
		for _, role := range s.OfKind(kinds.GroupKind{Group: rbac, Kind: kind}) {
			if slices.ContainsFunc(slices.Collect(role.Get("rules").Items()), allows) {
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
		return nil
	}
	return pick.Where(s.own().pods().all, func(o *object.Object) bool {
		return accounts[cmp.Or(o.PodTemplate().Get("spec", "serviceAccountName").Str(), "default")]
	})
}

func listsAny(list *value.Node, words ...string) bool {
	return slices.ContainsFunc(slices.Collect(list.Items()), func(item *value.Node) bool {
		return item.Str() == "*" || slices.Contains(words, item.Str())
	})
}
