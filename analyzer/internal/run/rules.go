package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/filter"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/policy"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/rules"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/validate"
)

// everyRule stands for all ids in --enable and --disable.
const everyRule = "all"

// Rules are the built-in rules and the user's policies.
type Rules struct {
	All      []*rule.Rule
	policies *policy.Engine
	settings *config.Settings
}

// LoadRules reads the policies that the settings name, and checks the ids that they turn on or off.
func LoadRules(ctx context.Context, settings *config.Settings) (*Rules, error) {
	policies, err := policy.Load(ctx, settings)
	if err != nil {
		return nil, err
	}
	r := &Rules{All: slices.Concat(rules.All(), policies.Rules()), policies: policies, settings: settings}
	for _, id := range slices.Concat(settings.Enable, settings.Disable) {
		if _, err := r.Find(id); err != nil && id != everyRule {
			return nil, err
		}
	}
	return r, nil
}

// Find returns a rule by its id. Its error suggests the nearest.
func (r *Rules) Find(id string) (*rule.Rule, error) {
	var ids []string
	for _, known := range r.All {
		if known.ID == id {
			return known, nil
		}
		ids = append(ids, known.ID)
	}
	if nearest, ok := nearmiss.Nearest(id, ids); ok {
		return nil, fmt.Errorf("there is no rule %q; did you mean %q?", id, nearest)
	}
	return nil, fmt.Errorf("there is no rule %q; `klint rules` lists them", id)
}

func (r *Rules) enabled(id string) bool {
	has := func(ids []string) bool { return slices.Contains(ids, id) || slices.Contains(ids, everyRule) }
	return slices.Contains(r.settings.Enable, id) || !slices.Contains(r.settings.Disable, id) && (has(r.settings.Enable) || !has(r.settings.Disable))
}

type outcome struct {
	findings []finding.Finding
	err      error
}

// check applies all rules to the checked units, and returns the findings that the user asked for, in order.
func (r *Rules) check(ctx context.Context, model *Model) ([]finding.Finding, error) {
	validator, err := validate.New(r.settings, model.Units)
	if err != nil {
		return nil, err
	}
	outcomes, err := parallel.Map(ctx, model.Checked, func(unit *object.Unit) outcome {
		return r.checkUnit(ctx, validator, rule.Pass{Unit: unit, Graph: model.Graph.Scope(unit), Units: model.Units, Settings: r.settings})
	})
	if err != nil {
		return nil, err
	}
	var findings []finding.Finding
	for _, unit := range outcomes {
		if unit.err != nil {
			return nil, unit.err
		}
		findings = append(findings, unit.findings...)
	}
	findings = slices.DeleteFunc(findings, func(found finding.Finding) bool { return !r.enabled(found.Rule) || !model.concerns(found) })
	filter.Sort(findings)
	return filter.OnceForEachTarget(filter.Merge(findings)), nil
}

func (r *Rules) checkUnit(ctx context.Context, validator *validate.Validator, pass rule.Pass) outcome {
	checks := []func() outcome{
		func() outcome {
			findings, err := r.policies.Check(ctx, pass, r.enabled)
			return outcome{findings, err}
		},
		func() outcome { return outcome{findings: validator.Check(ctx, pass.Unit)} },
	}
	for _, goRule := range r.All {
		if goRule.Check != nil && r.enabled(goRule.ID) {
			checks = append(checks, func() outcome { return outcome{findings: goRule.Run(pass)} })
		}
	}
	outcomes, err := parallel.Map(ctx, checks, func(check func() outcome) outcome { return check() })
	findings := slices.Clone(pass.Unit.Faults)
	for _, checked := range outcomes {
		findings, err = append(findings, checked.findings...), errors.Join(err, checked.err)
	}
	findings = filter.DropConsequences(findings)
	if pass.Unit.Built {
		for i := range findings {
			findings[i].Builds = []string{pass.Unit.Name}
		}
	}
	return outcome{findings, err}
}

// concerns reports whether a finding lies in, or bears on, a path that the user named.
func (m *Model) concerns(found finding.Finding) bool {
	if m.Request.Covers(found.At.File()) || found.At.Origin != nil && found.At.Origin.Also != nil && m.Request.Covers(found.At.Origin.Also.At.File()) {
		return true
	}
	return slices.ContainsFunc(found.Related, func(related source.Related) bool { return m.Request.Covers(related.At.File()) })
}
