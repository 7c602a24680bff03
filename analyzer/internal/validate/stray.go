package validate

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// shape is what a Go type and a CRD's schema both tell: which fields there are.
type shape interface {
	// below is nil where the step leads nowhere.
	below(step) shape
	names() iter.Seq[string]
	isList() bool
}

func shapeAt(root shape, at path) shape {
	for _, s := range at {
		if root == nil {
			break
		}
		root = root.below(s)
	}
	return root
}

// reportStrays reports the unknown fields. The field that each was meant to be becomes a doubt, so
// that it is not also reported as missing.
func (e *exam) reportStrays() {
	if len(e.strays) > 2*maxFaults {
		// Finding each takes a search of its map, and the rest could cause any error.
		e.strays = e.strays[:2*maxFaults]
		e.doubt(nil)
	}
	for _, at := range e.strays {
		node, _ := at.follow(e.object.Root)
		key, patch := at.name(), e.object.Role == object.Fragment
		if isOpenKey(key) || e.cut || patch && (strings.HasPrefix(key, "$") || !node.IsSet()) {
			e.doubt(at.parent())
			continue
		}
		fault := rule.Fault{At: node, OnKey: true, Message: e.noField(at)}
		meant, help := e.meantBy(at)
		if fault.Help = help; meant != nil {
			e.doubt(meant)
		}
		if !node.IsSet() {
			fault.Severity = finding.Warning
			fault.Help += " As it is empty, only client-side `kubectl apply` lets it pass."
		}
		e.report(UnknownField, fault)
	}
	e.strays = nil
}

func (e *exam) noField(at path) string {
	if len(at) == 1 {
		return fmt.Sprintf("%s has no top-level field %s", e.object, quote(at.name()))
	}
	return fmt.Sprintf("%s has no field %s in %s", e.object, quote(at.name()), at.parent().short())
}

func (e *exam) otherVersionField(at path, node *value.Node, field kinds.Field) {
	fault := rule.Fault{At: node, OnKey: true, Message: fmt.Sprintf("%s in Kubernetes %s", e.noField(at), e.version)}
	if e.version < field.First {
		fault.Help = fmt.Sprintf("It came in %s. Remove it, or set --kubernetes-version to the cluster's version.", field.First)
		e.doubt(at)
	} else {
		fault.Help = fmt.Sprintf("It was removed in %s: see that release's notes for what replaces it.", field.Last+1)
		e.doubt(at.parent())
	}
	if !node.IsSet() {
		fault.Severity = finding.Warning
	}
	e.report(UnknownField, fault)
}

// formerFields are those of removed APIs, which stay behind when only the apiVersion is changed.
var formerFields = [...]struct{ kind, key, now, help string }{
	{"Ingress", "serviceName", "service", "Since networking.k8s.io/v1 it is service.name."},
	{"Ingress", "servicePort", "service", "Since networking.k8s.io/v1 it is service.port.number or service.port.name."},
	{"Ingress", "backend", "defaultBackend", "Since networking.k8s.io/v1 it is defaultBackend; a path's backend goes under that path."},
	{"HorizontalPodAutoscaler", "targetAverageUtilization", "target", "In autoscaling/v2 it is target.averageUtilization, with target.type Utilization."},
	{"HorizontalPodAutoscaler", "targetAverageValue", "target", "In autoscaling/v2 it is target.averageValue, with target.type AverageValue."},
	{"HorizontalPodAutoscaler", "targetCPUUtilizationPercentage", "metrics", "That is a field of autoscaling/v1; in v2 it is an item of spec.metrics."},
}

// meantBy guesses what an unknown field was meant to be: a slip of the pen first, then a field at
// another depth, then anything alike.
func (e *exam) meantBy(at path) (meant path, help string) {
	key, parent := at.name(), at.parent()
	for _, former := range formerFields {
		if former.kind == e.object.Kind && former.key == key && (key != "backend" || len(at) == 2) {
			return parent.child(former.now), former.help
		}
	}
	var unused []string
	if holder := shapeAt(e.shape, parent); holder != nil {
		written, _ := parent.follow(e.object.Root)
		unused = slices.DeleteFunc(slices.Sorted(holder.names()), func(name string) bool { return written.Get(name) != nil })
	}
	nearest, alike := nearmiss.Nearest(key, unused)
	if !alike || !nearmiss.Typo(key, nearest) {
		if longer := endingIn(key, unused); len(longer) == 1 || len(longer) == 2 {
			nearest, alike = longer[0], true
		} else if home, taken := e.homeOf(key, parent); taken {
			return nil, homeHelp(home)
		} else if home != nil {
			return home.child(key), homeHelp(home)
		}
	}
	switch {
	case alike:
		return parent.child(nearest), fmt.Sprintf("Did you mean %q?", nearest)
	case len(at) == 1 && strings.HasPrefix(key, "x-"):
		return nil, "The server refuses a key that only holds an anchor: put the anchor on the first use of the value."
	}
	return nil, "Remove it, or check its spelling and indentation."
}

// endingIn finds the fields of which the key is the last word, as name is of secretName.
func endingIn(key string, names []string) []string {
	if key == "" || key == "selector" {
		return nil // A selector in a pod's spec is its workload's, and no nodeSelector.
	}
	word := strings.ToUpper(key[:1]) + key[1:]
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasSuffix(name, word) })
}

func homeHelp(home path) string {
	if len(home) == 0 {
		return "It belongs at the top level: check its indentation."
	}
	return fmt.Sprintf("It belongs under %s: check its indentation.", home)
}

// homeOf searches outward from a map for the nearest one that has the key. It prefers maps that
// the object has, and enters others only a little way, or a pod would have a home for any word.
// A map that has the key already is the last resort.
func (e *exam) homeOf(key string, from path) (home path, taken bool) {
	const farthest, absentCost = 6, 2
	type place struct {
		at   path
		cost int
	}
	queue, seen := []place{{from, 0}}, map[string]bool{from.String(): true}
	visit := func(at path, cost int) {
		if name := at.String(); cost <= farthest && !seen[name] && !at.passes("status") {
			seen[name] = true
			queue = append(queue, place{at, cost})
		}
	}
	for len(queue) > 0 {
		slices.SortStableFunc(queue, func(a, b place) int { return a.cost - b.cost })
		here := queue[0]
		queue = queue[1:]
		holder := shapeAt(e.shape, here.at)
		if holder == nil {
			continue
		}
		names := slices.Sorted(holder.names())
		if slices.Contains(names, key) {
			if !here.at.child(key).exists(e.object.Root) {
				if !taken || here.at.exists(e.object.Root) {
					return append(path{}, here.at...), false
				}
			} else if !taken {
				home, taken = here.at, true
			}
		}
		up := here.at.parent()
		if len(here.at) > 0 && here.at[len(up)].item {
			up = up.parent()
		}
		visit(up, here.cost+1)
		for _, name := range names {
			at, cost := here.at.child(name), here.cost+1
			if !at.exists(e.object.Root) {
				cost += absentCost
			}
			if below := holder.below(step{key: name}); below != nil && below.isList() {
				at = append(at, step{item: true})
			}
			visit(at, cost)
		}
	}
	return home, taken
}
