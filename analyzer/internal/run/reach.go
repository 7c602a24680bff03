package run

import (
	"context"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// effect is what the units that a change edits show to the others.
type effect struct {
	// objects differ between the sides, or are on one only.
	objects []*object.Object
	// words tell of namespaces that lose a maker or get their first inhabitant, and of workloads that may make their unit another's variant.
	words []string
	// hidden is true if what may make objects unseen differs.
	hidden bool
}

func effectOf(edited []*load.Pair) (e effect) {
	for _, pair := range edited {
		before, after := objectsByKey(pair.Before), objectsByKey(pair.After)
		for _, unit := range slices.Concat(pair.Before, pair.After) {
			for _, o := range unit.Objects {
				if !slices.EqualFunc(before[o.Key()], after[o.Key()], (*object.Object).Equal) {
					e.objects = append(e.objects, o)
				}
				if len(before) > 0 && before[o.Key()] == nil && o.PodTemplate() != nil && o.Name != "" {
					e.words = append(e.words, o.Name)
				}
			}
		}
		still := namespacesMadeBy(pair.After)
		for namespace := range namespacesMadeBy(pair.Before) {
			if !still[namespace] && namespace != "" {
				e.words = append(e.words, namespace)
			}
		}
		e.hidden = e.hidden || !slices.EqualFunc(pair.Before, pair.After, hideTheSame)
	}
	return e
}

func objectsByKey(units []*object.Unit) map[object.Key][]*object.Object {
	byKey := map[object.Key][]*object.Object{}
	for _, unit := range units {
		for _, o := range unit.Objects {
			byKey[o.Key()] = append(byKey[o.Key()], o)
		}
	}
	return byKey
}

func namespacesMadeBy(units []*object.Unit) map[string]bool {
	namespaces := map[string]bool{}
	for _, unit := range units {
		for _, maker := range graph.MakersOf(unit) {
			namespaces[maker.Namespace] = true
		}
	}
	return namespaces
}

func hideTheSame(a, b *object.Unit) bool {
	return len(a.Resources)+len(b.Resources)+len(a.Kubeconfigs)+len(b.Kubeconfigs) == 0 && slices.Equal(a.Unread, b.Unread) &&
		slices.EqualFunc(a.Makers, b.Makers, func(a, b object.Maker) bool { return a.Namespace == b.Namespace && a.What == b.What })
}

// checkReached adds to the checked units those that the change bears on without editing them. To find
// them, the units that are loaded anyway are judged on both sides, before any lender is rendered for them.
func (r *Rules) checkReached(ctx context.Context, sides *load.Sides) error {
	if r.settings.Combine {
		return sides.CheckAll(ctx)
	}
	caused := effectOf(sides.Edited())
	for _, namespace := range graph.NewlyInhabited(sides.Before.Units, caused.objects) {
		caused.words = append(caused.words, "namespace: "+namespace, `namespace: "`+namespace, `"namespace": "`+namespace)
	}
	bystanders, err := sides.Bystanders(ctx, graph.TracesOf(caused.objects, caused.words))
	if err != nil {
		return err
	}
	if len(caused.objects) == 0 && !caused.hidden {
		// Terraform's configuration also reads files that are none of its unit's.
		bystanders = slices.DeleteFunc(bystanders, func(pair *load.Pair) bool { return pair.Format() != object.TerraformConfig })
	}
	before, err := r.newTrial(ctx, sides.Before, bystanders, func(pair *load.Pair) []*object.Unit { return pair.Before })
	if err != nil {
		return err
	}
	after, err := r.newTrial(ctx, sides.After, bystanders, func(pair *load.Pair) []*object.Unit { return pair.After })
	if err != nil {
		return err
	}
	groups := definedGroups(caused.objects)
	feels, err := parallel.Map(ctx, bystanders, func(pair *load.Pair) bool {
		return !slices.EqualFunc(pair.Before, pair.After, func(was, is *object.Unit) bool {
			return slices.EqualFunc(was.Objects, is.Objects, (*object.Object).Equal) &&
				!slices.ContainsFunc(is.Objects, func(o *object.Object) bool { return groups[o.Group] }) &&
				!after.graph.Scope(is).IsSteeredBy(caused.objects) &&
				slices.Equal(before.judge(ctx, was), after.judge(ctx, is))
		})
	})
	if err != nil {
		return err
	}
	var reached []*load.Pair
	for i, pair := range bystanders {
		if feels[i] {
			reached = append(reached, pair)
		}
	}
	return sides.Check(ctx, reached)
}

// definedGroups lists the API groups of the CRDs among the objects.
func definedGroups(objects []*object.Object) map[string]bool {
	groups := map[string]bool{}
	for _, o := range objects {
		if kind, _ := o.Defines(); kind != (kinds.GroupKind{}) {
			groups[kind.Group] = true
		}
	}
	return groups
}

// trial judges units of one side among those that are loaded. It leaves out the API server's verdict, which only a CRD changes from outside.
type trial struct {
	rules *Rules
	units []*object.Unit
	graph *graph.Graph
}

func (r *Rules) newTrial(ctx context.Context, side *load.Input, pairs []*load.Pair, unitsOf func(*load.Pair) []*object.Unit) (trial, error) {
	var tried []*object.Unit
	for _, pair := range pairs {
		tried = append(tried, unitsOf(pair)...)
	}
	resolved, err := graph.Build(ctx, side.Units, tried, r.settings)
	return trial{r, side.Units, resolved}, err
}

// judge describes all that is said of a unit. A policy that fails here fails again if the unit is checked.
func (t trial) judge(ctx context.Context, unit *object.Unit) []string {
	scope := t.graph.Scope(unit)
	judged := t.rules.checkUnit(ctx, nil, rule.Pass{Unit: unit, Graph: scope, Units: t.units, Settings: t.rules.settings})
	said := scope.Outcomes()
	if judged.err != nil {
		said = append(said, judged.err.Error())
	}
	for _, found := range judged.findings {
		said = append(said, describe(found))
	}
	return said
}

func describe(found finding.Finding) string {
	return found.At.String() + " " + found.Severity.String() + " " + found.Rule + ": " + found.Message + " " + found.Help
}
