package policy

import (
	"cmp"
	"slices"

	"github.com/open-policy-agent/opa/v1/ast"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var budgetKind = kinds.GroupKind{Group: "policy", Kind: "PodDisruptionBudget"}

// neighbours follows a unit's references backwards: from a workload to the Services, budgets and autoscalers on it.
type neighbours struct {
	scope   *graph.Scope
	scalers map[object.Key]*object.Object
	// selectors holds the Services or the budgets of a namespace, in this unit and in those beside it.
	selectors lazy.Map[kindInNamespace, *selectors]
}

type kindInNamespace struct {
	kind      kinds.GroupKind
	namespace string
}

func neighboursOf(scope *graph.Scope) *neighbours {
	return graph.Derived(scope, func(*graph.Scope) *neighbours {
		n := &neighbours{scope: scope, scalers: map[object.Key]*object.Object{}}
		for _, kind := range []kinds.GroupKind{kinds.ScaledObject, kinds.HPA} {
			for scaler := range scope.Visible(kind) {
				target := scaler.Get("spec", "scaleTargetRef")
				key := scalerKey(cmp.Or(target.Get("kind").Text(), kinds.Deployment.Kind), scaler.Namespace, target.Get("name").Text())
				if n.scalers[key] == nil && scaler.Role == object.Whole && n.isApplied(scaler) {
					n.scalers[key] = scaler
				}
			}
		}
		return n
	})
}

func (n *neighbours) isApplied(o *object.Object) bool {
	return o.Unit == n.scope.Unit() || !o.Unit.IsParked()
}

// scalerKey has no group, since an autoscaler's apiVersion is often out of date.
func scalerKey(kind, namespace, name string) object.Key {
	return object.Key{GroupKind: kinds.GroupKind{Kind: kind}, Namespace: namespace, Name: name}
}

func (n *neighbours) scalerOf(workload *object.Object) *object.Object {
	return n.scalers[scalerKey(workload.Kind, workload.Namespace, workload.Name)]
}

// number is a count that may not be known, or may not apply.
type number struct {
	count           int64
	unknown, absent bool
}

func (n number) term() *ast.Term {
	switch {
	case n.unknown:
		return ast.InternedTerm(value.UnknownText)
	case n.absent:
		return ast.NullTerm()
	}
	return ast.InternedTerm(int(n.count))
}

func numberOf(written *value.Node, usual int64) number {
	if !written.IsSet() {
		return number{count: usual}
	}
	count, isNumber := written.Int()
	return number{count: count, unknown: !isNumber}
}

// replicasOf gives the fewest pods that a workload keeps. It is absent for a kind that has no replicas.
func (n *neighbours) replicasOf(workload *object.Object) number {
	switch scaler := n.scalerOf(workload); {
	case slices.Contains([]string{"Pod", "Job", "CronJob", "ScaledJob", "DaemonSet"}, workload.Kind):
		return number{absent: true}
	case scaler == nil:
		return numberOf(workload.Get("spec", "replicas"), 1)
	case scaler.GroupKind == kinds.ScaledObject:
		return numberOf(scaler.Get("spec", "minReplicaCount"), 0)
	default:
		return numberOf(scaler.Get("spec", "minReplicas"), 1)
	}
}

// selectors finds those of many objects that select a pod, without trying each.
type selectors struct {
	// byLabel holds each object under one label that it demands, which is the one that the fewest others demand.
	byLabel map[[2]string][]selecting
	// others demand no label with a known value.
	others []selecting
}

type selecting struct {
	object   *object.Object
	selector *graph.Selector
	labels   *value.Node
}

func (n *neighbours) selectorsIn(kind kinds.GroupKind, namespace string) *selectors {
	return n.selectors.Get(kindInNamespace{kind, namespace}, func() *selectors {
		var all []selecting
		demands := map[[2]string]int{}
		for o := range n.scope.VisibleWhere(kind, func(o *object.Object) bool { return o.Namespace == namespace }) {
			written := o.Get("spec", "selector")
			one := selecting{o, graph.ParseSelector(written, kind == kinds.Service), written}
			if kind != kinds.Service {
				one.labels = written.Get("matchLabels")
			}
			// A Service with an empty selector selects nothing, and such a budget everything.
			if one.selector == nil || !n.isApplied(o) || kind == kinds.Service && one.selector.SelectsAll() {
				continue
			}
			all = append(all, one)
			for key, label := range one.labels.Fields() {
				demands[[2]string{key, label.Text()}]++
			}
		}
		return indexSelectors(all, demands)
	})
}

func indexSelectors(all []selecting, demands map[[2]string]int) *selectors {
	index := &selectors{byLabel: map[[2]string][]selecting{}}
	for _, one := range all {
		var rarest [2]string
		for key, label := range one.labels.Fields() {
			pair := [2]string{key, label.Text()}
			if graph.IsKnown(label) && (rarest[0] == "" || demands[pair] < demands[rarest]) {
				rarest = pair
			}
		}
		if rarest[0] == "" {
			index.others = append(index.others, one)
		} else {
			index.byLabel[rarest] = append(index.byLabel[rarest], one)
		}
	}
	return index
}

// selection is the Services or the budgets that select a workload's pods.
type selection struct {
	sure []*object.Object
	// open means that an unknown label or selector may add more.
	open bool
}

func (s selection) count() number {
	return number{count: int64(len(s.sure)), unknown: s.open && len(s.sure) == 0}
}

func (n *neighbours) selecting(kind kinds.GroupKind, workload *object.Object) (found selection) {
	index := n.selectorsIn(kind, workload.Namespace)
	labels := workload.PodTemplate().Get("metadata", "labels")
	candidates := slices.Clip(index.others)
	found.open = labels.IsUnknown()
	for key, label := range labels.Fields() {
		candidates = append(candidates, index.byLabel[[2]string{key, label.Text()}]...)
		found.open = found.open || !graph.IsKnown(label) && len(index.byLabel) > 0
	}
	for _, candidate := range candidates {
		match := candidate.selector.Matches(labels)
		found.open = found.open || match == graph.Maybe
		if match == graph.Yes && workload.Cluster.Relate(candidate.object.Cluster) <= object.UndecidedCluster {
			found.sure = append(found.sure, candidate.object)
		}
	}
	return found
}
