package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/change"
	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/filter"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/policy"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/rules"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/validate"
)

// Rules are the built-in rules and the user's policies.
type Rules struct {
	All      []*rule.Rule
	byID     map[string]*rule.Rule
	policies *policy.Engine
	settings *config.Settings
}

// LoadRules reads the policies that the settings name, and checks the ids that they turn on or off.
func LoadRules(ctx context.Context, settings *config.Settings) (*Rules, error) {
	policies, err := policy.Load(ctx, settings)
	if err != nil {
		return nil, err
	}
	return newRules(settings, policies)
}

func newRules(settings *config.Settings, policies *policy.Engine) (*Rules, error) {
	r := &Rules{byID: map[string]*rule.Rule{}, policies: policies, settings: settings}
	for _, added := range slices.Concat(rules.All(), []*rule.Rule{filter.UnusedSuppression}, policies.Rules()) {
		// Several of a user's policies may share an id, or add to a built-in rule.
		if r.byID[added.ID] == nil {
			r.All, r.byID[added.ID] = append(r.All, added), added
		}
	}
	var unknown []error
	for _, id := range slices.Concat(settings.Enable, settings.Disable) {
		if _, err := r.Find(id); err != nil && id != config.EveryRule {
			unknown = append(unknown, err)
		}
	}
	for _, mention := range settings.Levels.Mentions {
		if _, err := r.Find(mention.ID); err != nil && mention.ID != config.EveryRule {
			unknown = append(unknown, fmt.Errorf("%s:%d: %w", mention.At.File(), mention.At.Line, err))
		}
	}
	return r, errors.Join(unknown...)
}

// Find returns a rule by its id. Its error suggests the nearest.
func (r *Rules) Find(id string) (*rule.Rule, error) {
	if known := r.byID[id]; known != nil {
		return known, nil
	}
	ids := slices.Collect(maps.Keys(r.byID))
	if nearest, ok := nearmiss.Nearest(id, ids); ok {
		return nil, fmt.Errorf("there is no rule %q; did you mean %q?", id, nearest)
	}
	return nil, fmt.Errorf("there is no rule %q; `klint rules` lists them", id)
}

type outcome struct {
	findings []finding.Finding
	err      error
}

// check applies all rules to all units.
func (r *Rules) check(ctx context.Context, model *Model) (verdict, error) {
	validator, err := validate.New(r.settings, model.Units)
	if err != nil {
		return verdict{}, err
	}
	// Validation makes most of a run's garbage, which costs less to collect before the graph is there.
	verdicts, err := parallel.Map(ctx, model.Units, func(unit *object.Unit) validate.Verdict { return validator.Check(ctx, unit) })
	if err = cmp.Or(err, model.link(ctx)); err != nil {
		return verdict{}, err
	}
	withoutSchema := map[*object.Object]bool{}
	refusals := make(map[*object.Unit][]finding.Finding, len(verdicts))
	for i, unit := range model.Units {
		refusals[unit] = verdicts[i].Findings
		for _, index := range verdicts[i].WithoutSchema {
			withoutSchema[unit.Objects[index]] = true
		}
	}
	outcomes, err := parallel.Map(ctx, model.Units, func(unit *object.Unit) outcome {
		pass := rule.Pass{Unit: unit, Graph: model.Graph.Scope(unit), Units: model.Units, Settings: r.settings}
		checked := r.checkUnit(ctx, refusals[unit], pass)
		change.RaiseFailures(checked.findings, unit, model.earlier)
		for i, found := range checked.findings {
			checked.findings[i].InNamedUnit = model.namedThrough(unit)(found.At.File())
		}
		return checked
	})
	if err != nil {
		return verdict{}, err
	}
	if r.settings.Combine {
		findings, err := r.policies.CheckCombined(ctx, model.documents(), r.settings.Enabled)
		outcomes = append(outcomes, outcome{findings, err}.scrubbed(object.SecretsOf(model.Units...)))
	}
	var byUnit [][]finding.Finding
	for _, unit := range outcomes {
		if unit.err != nil {
			return verdict{}, unit.err
		}
		byUnit = append(byUnit, unit.findings)
	}
	judged, err := r.filterFindings(ctx, model, byUnit)
	judged.withoutSchema = withoutSchema
	return judged, err
}

// documents lists the objects of the named paths, for --combine.
func (m *Model) documents() (documents []policy.Document) {
	for _, o := range m.namedObjects() {
		documents = append(documents, policy.Document{Path: m.Shown(o.Span().File()), Object: o})
	}
	return documents
}

// checkUnit adds the findings of the rules to the API server's refusals.
func (r *Rules) checkUnit(ctx context.Context, refusals []finding.Finding, pass rule.Pass) outcome {
	checks := []func() outcome{
		func() outcome {
			findings, err := r.policies.Check(ctx, pass, r.settings.Enabled)
			return outcome{findings, err}
		},
		func() outcome { return outcome{findings: refusals} },
	}
	for _, goRule := range r.All {
		if goRule.Check != nil && r.settings.Enabled(goRule.ID) {
			checks = append(checks, func() outcome { return outcome{findings: goRule.Run(pass)} })
		}
	}
	outcomes, err := parallel.Map(ctx, checks, func(check func() outcome) outcome { return check() })
	findings := slices.Clone(pass.Unit.Faults)
	for _, checked := range outcomes {
		findings, err = append(findings, checked.findings...), errors.Join(err, checked.err)
	}
	if pass.Unit.Built {
		for i := range findings {
			findings[i].Builds = []string{pass.Unit.Name}
		}
	}
	return outcome{findings, err}.scrubbed(pass.Unit.Secrets())
}

// scrubbed is the one place where secrets are taken out of findings.
func (o outcome) scrubbed(secrets *secret.Set) outcome {
	finding.Scrub(o.findings, secrets)
	return outcome{o.findings, secrets.ScrubError(o.err)}
}
