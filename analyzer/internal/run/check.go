package run

import (
	"context"
	"errors"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/change"
	"github.com/klint-dev/klint/analyzer/internal/filter"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/policy"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/validate"
)

// judged is what the API server and the rules say of one unit.
type judged struct {
	findings []finding.Finding
	// validated are those of the findings that the API server gave.
	validated []finding.Finding
	// withoutSchema holds the indexes of the objects whose fields could not be checked.
	withoutSchema []int
	err           error
}

// check applies all rules to all units.
func (r *Rules) check(ctx context.Context, model *Model) (verdict, error) {
	validator, err := model.newValidator()
	if err != nil {
		return verdict{}, err
	}
	known := model.results.under(r, model)
	fetched := model.fetched()
	var outcomes []judged
	var charts []examinedChart
	// An examination mostly waits for its renders, so the units are judged meanwhile.
	err = parallel.Do(
		ctx,
		func() (err error) {
			charts, err = r.examineCharts(ctx, model, validator, known)
			return err
		},
		func() (err error) {
			outcomes, err = r.judgeUnits(ctx, model, validator, known, fetched)
			return err
		},
	)
	if err != nil {
		return verdict{}, err
	}
	withoutSchema := map[*object.Object]bool{}
	for i, unit := range model.Units {
		for _, index := range outcomes[i].withoutSchema {
			withoutSchema[unit.Objects[index]] = true
		}
	}
	for _, unit := range model.earlierUnits {
		if removals := model.updates[unit]; len(removals) > 0 {
			outcomes = append(outcomes, model.complete(unit, judged{findings: fetched.Apply(removals, unit)}))
		}
	}
	if r.settings.Combine {
		findings, err := r.policies.CheckCombined(ctx, model.documents(), r.settings.Enabled)
		outcomes = append(outcomes, judged{findings: findings, err: err}.scrubbed(object.SecretsOf(model.Units...)))
	}
	var byUnit [][]finding.Finding
	for _, outcome := range outcomes {
		if outcome.err != nil {
			return verdict{}, outcome.err
		}
		byUnit = append(byUnit, outcome.findings)
	}
	skipped := skippedParts(byUnit)
	cutShort := model.addExaminations(charts, byUnit)
	filtered, err := r.filterFindings(ctx, model, byUnit)
	filtered.exploredInPart = cutShort
	filtered.withoutSchema = withoutSchema
	filtered.skipped = skipped
	return filtered, err
}

func (r *Rules) judgeUnits(
	ctx context.Context, model *Model, validator *validate.Validator, known *treeResults, fetched filter.Fetched,
) ([]judged, error) {
	return parallel.Map(ctx, model.Units, func(unit *object.Unit) judged {
		outcome := known.judge(ctx, unit, func() judged {
			outcome := r.judgeWithGuesses(ctx, unit, model.Graph, validator)
			outcome.findings = append(outcome.findings, checkValues(unit)...)
			return outcome
		})
		outcome.findings = fetched.Apply(slices.Concat(outcome.findings, model.updates[unit]), unit)
		return model.complete(unit, outcome)
	})
}

// judge depends on nothing but the unit, the settings and what it reads of the world, so that its result can be cached.
func (r *Rules) judge(ctx context.Context, unit *object.Unit, resolved *graph.Graph, validator *validate.Validator) judged {
	// Validation makes most of a run's garbage, which costs less to collect before the unit's references are there.
	validated := validator.Admitting(resolved.Lookup(unit)).Check(ctx, unit)
	pass := rule.Pass{Unit: unit, Graph: resolved.Scope(unit), World: resolved.World.View(unit), Settings: r.settings}
	checks := []func() judged{
		func() judged {
			findings, err := r.policies.Check(ctx, pass, r.settings.Enabled)
			return judged{findings: findings, err: err}
		},
		func() judged { return judged{findings: slices.Concat(validated.Findings, validated.Denials)} },
	}
	for _, goRule := range r.All {
		if goRule.Check != nil && r.settings.Enabled(goRule.ID) {
			checks = append(checks, func() judged { return judged{findings: goRule.Run(pass)} })
		}
	}
	checks = append(checks, func() judged { return r.judgePlan(ctx, unit, validator) })
	outcomes, err := parallel.Map(ctx, checks, func(check func() judged) judged { return check() })
	all := judged{findings: slices.Clone(unit.Faults), validated: validated.Findings, withoutSchema: validated.WithoutSchema, err: err}
	for _, outcome := range outcomes {
		all.findings = append(all.findings, outcome.findings...)
		all.err = errors.Join(all.err, outcome.err)
	}
	unit.Refine(all.findings)
	unit.Refine(all.validated)
	return all.scrubbed(unit.Secrets())
}

// complete adds what depends on this run and is not cached, such as the change and the named paths.
func (m *Model) complete(unit *object.Unit, outcome judged) judged {
	secrets := unit.Secrets()
	filter.ExcuseMissing(outcome.findings, unit)
	m.leadToProgram(unit, outcome.findings)
	filter.DropUnsafeFixes(outcome.findings, unit, m.writtenAt)
	if m.edits != nil {
		change.RaiseFailures(outcome.findings, unit, m.earlier)
		change.RaiseAdded(outcome.findings, unit, m.edits)
	}
	for i := range outcome.findings {
		found := &outcome.findings[i]
		found.Secrets = secrets
		found.InNamedUnit = m.namedThrough(unit)(found.At.File())
		if unit.Built {
			found.Builds = []string{unit.Name}
		}
	}
	return outcome
}

// scrubbed is the one place where secrets are taken out of findings.
func (j judged) scrubbed(secrets *secret.Set) judged {
	finding.Scrub(j.findings, secrets)
	j.err = secrets.ScrubError(j.err)
	return j
}

// documents lists the objects of the named paths, for --combine.
func (m *Model) documents() (documents []policy.Document) {
	for _, o := range m.namedObjects() {
		documents = append(documents, policy.Document{Path: m.Shown(o.Span().File()), Object: o})
	}
	return documents
}
