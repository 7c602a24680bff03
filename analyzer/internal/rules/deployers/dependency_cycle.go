package deployers

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var dependencyCycle = rule.Rule{
	ID: "dependency-cycle", Severity: finding.Error, Missing: true,
	Summary: "Flux Kustomizations or HelmReleases that wait for each other.",
	Check: func(pass *rule.Pass) {
		search := &ringSearch{scope: pass.Graph, deployers: map[object.Key]*deployer{}}
		for _, o := range slices.Concat(pass.Graph.OfKind(kinds.FluxKustomization), pass.Graph.OfKind(kinds.HelmRelease)) {
			if o.Get("spec", "dependsOn").Len() > 0 && isFluxDeployer(o) && search.deployers[o.Key()] == nil {
				search.visit(o)
			}
		}
		for _, group := range search.groups {
			// Each unit with a member finds the same ring, and the one with its first member reports it.
			if ring := ringIn(group); len(ring) > 0 && ring[0].from.Unit == pass.Unit {
				pass.Report(describeRing(ring))
			}
		}
	},
}

func isFluxDeployer(o *object.Object) bool {
	isFlux := o.GroupKind == kinds.FluxKustomization || o.GroupKind == kinds.HelmRelease
	return isFlux && o.Role == object.Whole && !o.NameUnknown
}

// wait is one reason why a deployer is not ready before another is.
type wait struct {
	from, to *object.Object
	at       *value.Node
	// field is dependsOn, wait or healthChecks.
	field string
}

// waitsOf lists what a deployer waits for.
func waitsOf(scope *graph.Scope, o *object.Object) []wait {
	var waits []wait
	addNamed := func(field string, kind kinds.GroupKind, entry *value.Node) {
		key := object.Key{GroupKind: kind, Namespace: cmp.Or(entry.Get("namespace").Text(), o.Namespace), Name: entry.Get("name").Str()}
		if other := scope.Find(o, key); other != nil && isFluxDeployer(other) && other.Unit.IsParked() == o.Unit.IsParked() {
			waits = append(waits, wait{o, other, entry.Get("name"), field})
		}
	}
	for entry := range o.Get("spec", "dependsOn").Items() {
		// An expression may count a dependency as ready long before it is.
		if !entry.Get("readyExpr").IsSet() {
			addNamed("dependsOn", o.GroupKind, entry)
		}
	}
	switch {
	case o.GroupKind != kinds.FluxKustomization || o.Get("spec", "kubeConfig").IsSet():
	case o.Get("spec", "wait").IsTrue():
		waits = append(waits, waitsForApplied(scope, o)...)
	default:
		for entry := range o.Get("spec", "healthChecks").Items() {
			addNamed("healthChecks", kinds.Parse(entry.Get("apiVersion").Str(), entry.Get("kind").Str()), entry)
		}
	}
	// Flux leaves a Kustomization out of its own health checks.
	return slices.DeleteFunc(waits, func(w wait) bool { return w.field != "dependsOn" && w.to.Key() == o.Key() })
}

func waitsForApplied(scope *graph.Scope, o *object.Object) []wait {
	var waits []wait
	for _, unit := range scope.AppliedBy(o) {
		if unit.Cluster.Differs(scope.Unit().Cluster) {
			continue
		}
		for _, applied := range unit.Objects {
			if isFluxDeployer(applied) {
				waits = append(waits, wait{o, applied, o.Get("spec", "wait"), "wait"})
			}
		}
	}
	return waits
}

// ringSearch finds the groups of deployers in which each waits for every other, by Tarjan's algorithm.
type ringSearch struct {
	scope     *graph.Scope
	deployers map[object.Key]*deployer
	stack     []*deployer
	groups    [][]*deployer
}

type deployer struct {
	key   object.Key
	waits []wait
	// order counts the visits, and lowest is the earliest deployer on the stack that this one leads to.
	order, lowest int
	onStack       bool
}

func (s *ringSearch) visit(o *object.Object) *deployer {
	d := &deployer{key: o.Key(), waits: waitsOf(s.scope, o), order: len(s.deployers), lowest: len(s.deployers), onStack: true}
	s.deployers[d.key] = d
	start := len(s.stack)
	s.stack = append(s.stack, d)
	for _, w := range d.waits {
		if next := s.deployers[w.to.Key()]; next == nil {
			d.lowest = min(d.lowest, s.visit(w.to).lowest)
		} else if next.onStack {
			d.lowest = min(d.lowest, next.order)
		}
	}
	if d.lowest == d.order {
		group := slices.Clone(s.stack[start:])
		s.stack = s.stack[:start]
		for _, member := range group {
			member.onStack = false
		}
		s.groups = append(s.groups, group)
	}
	return d
}

// ringIn returns a shortest ring that starts at the group's first dependsOn, or nothing if the group has no such ring.
func ringIn(group []*deployer) []wait {
	members := make(map[object.Key]*deployer, len(group))
	for _, d := range group {
		members[d.key] = d
	}
	slices.SortFunc(group, func(a, b *deployer) int { return cmp.Compare(a.key.String(), b.key.String()) })
	for _, d := range group {
		for _, w := range d.waits {
			if w.field == "dependsOn" && members[w.to.Key()] != nil {
				return ringFrom(w, members)
			}
		}
	}
	return nil
}

func ringFrom(first wait, members map[object.Key]*deployer) []wait {
	reachedBy := map[object.Key]wait{first.to.Key(): first}
	for queue := []object.Key{first.to.Key()}; len(queue) > 0; queue = queue[1:] {
		for _, w := range members[queue[0]].waits {
			if _, reached := reachedBy[w.to.Key()]; !reached && members[w.to.Key()] != nil {
				reachedBy[w.to.Key()] = w
				queue = append(queue, w.to.Key())
			}
		}
	}
	ring := []wait{reachedBy[first.from.Key()]}
	for ring[len(ring)-1] != first {
		ring = append(ring, reachedBy[ring[len(ring)-1].from.Key()])
	}
	slices.Reverse(ring)
	return ring
}

func describeRing(ring []wait) rule.Fault {
	const mostShown = 8
	fault := rule.Fault{Object: ring[0].from, At: ring[0].at, Help: "Remove one of these dependencies."}
	var steps []string
	for i, w := range ring {
		verb := "depends on"
		if w.field != "dependsOn" {
			verb = "waits for the health of"
			fault.Help = fmt.Sprintf("Remove this dependency, or take %s out of %s.", w.field, w.from)
		}
		if i < mostShown || i == len(ring)-1 {
			steps = append(steps, verb+" "+w.to.Name)
		} else if i == mostShown {
			steps = append(steps, "leads to one")
		}
		if i > 0 {
			fault.Related = append(fault.Related, source.Related{Message: fmt.Sprintf("%s %s %s", w.from, verb, w.to.Name), At: w.at.Span()})
		}
	}
	fault.Message = fmt.Sprintf("%s %s, so none of them ever becomes ready", ring[0].from, strings.Join(steps, ", which "))
	if len(ring) == 1 {
		fault.Message = fmt.Sprintf("%s depends on itself, so it is never applied", ring[0].from)
		fault.Help = "Remove this entry, or state the namespace of the one that is meant."
	}
	return fault
}
