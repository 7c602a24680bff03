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

// checkReached adds to the checked units those that the change bears on without editing them. To find
// them, the units that are loaded anyway are judged on both sides, before any lender is rendered for them.
func (r *Rules) checkReached(ctx context.Context, sides *load.Sides) error {
	if r.settings.Combine {
		return sides.CheckAll(ctx)
	}
	caused := effectOf(sides.Edited())
	bystanders, err := sides.Bystanders(ctx, caused.traces(sides.Before.Units))
	if err != nil {
		return err
	}
	if len(caused.objects) == 0 && !caused.onMakers {
		// Only Terraform, Pulumi and kubeconfigs depend on more of their surroundings: providers, lookups, files.
		bystanders = slices.DeleteFunc(bystanders, func(pair *load.Pair) bool {
			return slices.Contains([]object.Format{object.Manifest, object.Kustomize, object.Helm}, pair.Format())
		})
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
