package run

import (
	"context"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/update"
	"github.com/klint-dev/klint/analyzer/internal/validate"
)

// side is a tree from which a change leads to the later one.
type side struct {
	*Model
	edits *tree.Change
}

func (r *Rules) judgesUpdates() bool {
	return r.settings.Enabled(update.ImmutableField) || r.settings.Enabled(update.DestructiveChange)
}

func (m *Model) newValidator() (*validate.Validator, error) {
	return validate.New(m.Request.Settings, m.Graph.World, m.GivenCRDs, m.catalogues)
}

func (r *Rules) updateJudge(earlier, later *validate.Validator) update.Judge {
	judge := update.Judge{Earlier: earlier, Later: later}
	if r.settings.KubernetesVersion == "" {
		judge.Older = later.For(kinds.SecondGuess)
	}
	return judge
}

// judgePlan judges what a plan or a preview does. Any other unit has only one side.
func (r *Rules) judgePlan(ctx context.Context, unit *object.Unit, validator *validate.Validator) judged {
	if !unit.Format.IsPlan() || !r.judgesUpdates() {
		return judged{}
	}
	findings, err := r.updateJudge(validator, validator).Check(ctx, update.OfPlan(unit))
	outcome := judged{err: err}
	for _, found := range findings {
		outcome.findings = append(outcome.findings, found.Finding)
	}
	return outcome
}

// judgeUpdates judges what a change in git does to the objects of the earlier tree. It depends on both trees, so
// its findings are never cached.
func (r *Rules) judgeUpdates(ctx context.Context, earlier side, later *Model) ([]update.Finding, error) {
	if !r.judgesUpdates() {
		return nil, nil
	}
	before, err := earlier.newValidator()
	if err != nil {
		return nil, err
	}
	after, err := later.newValidator()
	if err != nil {
		return nil, err
	}
	trees := update.Trees{Earlier: earlier.Units, Later: later.Units, Edits: earlier.edits, Text: later.Text}
	return r.updateJudge(before, after).Check(ctx, update.OfTrees(trees))
}

// sharedWith returns the test of whether the change from another earlier tree has a finding too.
func sharedWith(others []update.Finding) func(update.Finding) bool {
	identity := func(found update.Finding) [3]string { return [3]string{found.Rule, found.Object, found.Unit.Name} }
	known := map[[3]string]bool{}
	for _, found := range others {
		known[identity(found)] = true
	}
	return func(found update.Finding) bool { return known[identity(found)] }
}

// updatesOf judges a change's updates. One that a merged branch has made already is not the merge's own.
func (s *Setup) updatesOf(ctx context.Context, rules *Rules, sides []side, later *Model) ([]update.Finding, error) {
	findings, err := rules.judgeUpdates(ctx, sides[0], later)
	for _, merged := range sides[1:] {
		if err != nil || len(findings) == 0 {
			break
		}
		var theirs []update.Finding
		theirs, err = rules.judgeUpdates(ctx, merged, later)
		isShared := sharedWith(theirs)
		findings = slices.DeleteFunc(findings, func(found update.Finding) bool { return !isShared(found) })
	}
	if err != nil || !slices.ContainsFunc(findings, func(found update.Finding) bool { return isSevere(found.Finding) }) {
		return findings, err
	}
	return findings, s.excuseUnpublished(ctx, rules, sides[0].edits, later, findings)
}

// excuseUnpublished makes a note of each finding whose earlier object only the commits of this branch have.
func (s *Setup) excuseUnpublished(
	ctx context.Context, rules *Rules, edits *tree.Change, later *Model, findings []update.Finding,
) error {
	if edits.Published == nil {
		return nil
	}
	fromRemote, err := edits.Published()
	if err != nil || fromRemote == nil {
		return err
	}
	request := later.Request
	request.Tree = fromRemote.Before
	input, err := later.ReadOther(ctx, request, fromRemote.Files)
	if err != nil {
		return err
	}
	applied, err := rules.judgeUpdates(ctx, side{s.newModel(ctx, input, request), fromRemote}, later)
	isShared := sharedWith(applied)
	for i, found := range findings {
		if isSevere(found.Finding) && !isShared(found) {
			findings[i].Severity = finding.Note
			findings[i].Help = "This is only a note, as origin/HEAD lacks what it changes, so that was probably never applied."
		}
	}
	return err
}

// placeUpdates groups a change's findings by their unit, at their edited lines and without the secrets of either side.
func placeUpdates(findings []update.Finding, edits *tree.Change) map[*object.Unit][]finding.Finding {
	byUnit := map[*object.Unit][]finding.Finding{}
	secrets := map[[2]*object.Unit]*secret.Set{}
	for _, found := range findings {
		sides := [2]*object.Unit{found.Before.Unit, found.Unit}
		if secrets[sides] == nil {
			secrets[sides] = object.SecretsOf(sides[:]...)
		}
		one := []finding.Finding{moveToEdit(found, edits)}
		finding.Scrub(one, secrets[sides])
		byUnit[found.Unit] = append(byUnit[found.Unit], one...)
	}
	return byUnit
}

// moveToEdit leads a finding from a file that the change leaves alone to the one that it edits: a chart's values, or
// a patch or a deployer that has lost the value.
func moveToEdit(found update.Finding, edits *tree.Change) finding.Finding {
	isEdited := func(at source.Span) bool { return slices.Contains(edits.Files, at.File()) }
	if found.Unit == found.Before.Unit || isEdited(found.At) {
		return found.Finding
	}
	refined := []finding.Finding{found.Finding}
	found.Unit.Refine(refined)
	moved := refined[0]
	at := moved.At
	var edited source.Span
	switch {
	case at.Origin == nil, isEdited(at):
		return moved
	case at.Origin.Also != nil && isEdited(at.Origin.Also.At):
		edited = at.Origin.Also.At
	case isEdited(found.Removed):
		// The line is that of the earlier tree, so nothing of it is quoted.
		edited = source.Span{Origin: found.Removed.Origin, Line: found.Removed.Line, Column: 1}
	default:
		return moved
	}
	at.Origin = &source.Origin{File: at.File(), Privacy: at.Origin.Privacy}
	edited.Origin = &source.Origin{
		File: edited.File(), Privacy: max(source.Private, edited.Origin.Privacy),
		Also: &source.Related{Message: "the field", At: at},
	}
	moved.At = edited
	return moved
}
