package run

import (
	"context"
	"fmt"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/filter"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/validate"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// A guess proves nothing. Where klint made up a release's name, its namespace or the Kubernetes version,
// an error or a warning stands only as far as it also holds under a second guess.

// judgeWithGuesses judges a unit, and does so again only if that gave an error or a warning which a guess may have caused.
func (r *Rules) judgeWithGuesses(ctx context.Context, unit *object.Unit, resolved *graph.Graph, validator *validate.Validator) judged {
	outcome := r.judge(ctx, unit, resolved, validator)
	weakenByOtherCharts(outcome.findings, resolved.Scope(unit))
	outcome.findings = confirm(unit, outcome.findings, r.settings.KubernetesVersion == "", func(guess object.Guess) *secondOpinion {
		judge := validator
		if guess == object.GuessedVersion {
			judge = validator.For(kinds.SecondGuess)
		}
		if unit.Guesses.Used&guess == 0 {
			return revalidate(ctx, unit, outcome, judge)
		}
		if guess == object.GuessedVariables && unit.Built {
			// A chart cannot be rendered without its values, so any of its faults may come from them.
			return &secondOpinion{unit: unit}
		}
		second := unit.UnderSecondGuess(ctx, guess)
		again := r.judge(ctx, second, resolved.With(ctx, second, r.settings), judge)
		if again.err != nil || countFailures(second) > countFailures(unit) {
			// What could not be judged refutes nothing.
			return nil
		}
		return &secondOpinion{unit: second, findings: again.findings, toDeleted: referencesToDeleted(resolved.Scope(unit))}
	})
	return outcome
}

// secondOpinion holds the findings of a unit under a second guess.
type secondOpinion struct {
	unit     *object.Unit
	findings []finding.Finding
	// toDeleted are the references whose target a change deletes. That is known only by its first name.
	toDeleted []source.Span
}

func referencesToDeleted(scope *graph.Scope) (places []source.Span) {
	for _, ref := range scope.References() {
		if ref.Reason == graph.Deleted {
			places = append(places, ref.At.Span())
		}
	}
	return places
}

// revalidate is for a unit whose objects are the same in any version. Only the API server's verdict can differ.
func revalidate(ctx context.Context, unit *object.Unit, first judged, older *validate.Validator) *secondOpinion {
	refused := map[*value.Node]bool{}
	for _, found := range first.validated {
		refused[found.Root] = refused[found.Root] || found.Severity > finding.Note
	}
	objects := slices.DeleteFunc(slices.Clone(unit.Objects), func(o *object.Object) bool { return !refused[o.Root] })
	if len(objects) == 0 {
		return nil
	}
	findings := older.CheckObjects(ctx, objects).Findings
	unit.Refine(findings)
	fromServer := indexFaults(unit, unit, first.validated)
	place := faultPlaces(unit, unit)
	for _, found := range first.findings {
		if fromServer[place(found)] == 0 {
			findings = append(findings, found)
		}
	}
	return &secondOpinion{unit: unit, findings: findings}
}

func countFailures(unit *object.Unit) (count int) {
	for _, fault := range unit.Faults {
		if fault.Rule == finding.RenderFailed && fault.Object == "" {
			count++
		}
	}
	return count
}

// confirm holds a unit's findings against those of each second guess, which judge gives, or nil if it has none.
func confirm(
	unit *object.Unit, findings []finding.Finding, versionGuessed bool, judge func(object.Guess) *secondOpinion,
) []finding.Finding {
	var guesses []object.Guess
	if unit.Guesses.Used&object.GuessedNames != 0 {
		guesses = append(guesses, object.GuessedNames)
	}
	if unit.Guesses.Used&object.GuessedVariables != 0 && slices.ContainsFunc(findings, isError) {
		guesses = append(guesses, object.GuessedVariables)
	}
	if versionGuessed {
		guesses = append(guesses, object.GuessedVersion)
	}
	for _, guess := range guesses {
		if !slices.ContainsFunc(findings, isSevere) {
			break
		}
		if second := judge(guess); second != nil {
			findings = second.weaken(unit, findings, guess)
		}
	}
	return findings
}

func isSevere(found finding.Finding) bool { return found.Severity > finding.Note }

func isError(found finding.Finding) bool { return found.Severity == finding.Error }

// weaken lowers or drops each finding that the second guess shows more mildly, or not at all.
func (s *secondOpinion) weaken(unit *object.Unit, findings []finding.Finding, guess object.Guess) (kept []finding.Finding) {
	severities := indexFaults(s.unit, unit, s.findings)
	place := faultPlaces(unit, s.unit)
	for _, found := range findings {
		at := place(found)
		second := severities[at]
		switch {
		case found.Severity == finding.Note, second >= found.Severity:
		case guess == object.GuessedVariables:
			found.Severity = finding.Warning
			if second == 0 {
				found.Help += " This goes by the defaults of the variables: if you apply with other values, pass them with --var-file."
			}
		case guess == object.GuessedVersion:
			// A version that lacks the object's API refuses it too, and says nothing of its fields.
			if severities[faultPlace{object: at.object, rule: lacksAPI}] != finding.Error {
				found = onOneVersion(found)
			}
		case involvesOtherUnit(unit, found), slices.ContainsFunc(s.toDeleted, func(at source.Span) bool { return standsAt(found, at) }):
		case found.Rule == finding.RenderFailed:
			// The note stays, since the chart has not been checked.
			found.Severity = finding.Note
			found.Help = "It renders under another release name or namespace. State yours under charts in .klint.yaml."
		case second == 0:
			continue
		default:
			found.Severity = second
		}
		kept = append(kept, found)
	}
	return kept
}

// standsAt also knows the place from which a finding was led to the user's line.
func standsAt(found finding.Finding, at source.Span) bool {
	return slices.ContainsFunc(filter.PlacesOf(found), func(place source.Span) bool { return place.Compare(at) == 0 })
}

func onOneVersion(found finding.Finding) finding.Finding {
	found.Severity--
	found.Message += fmt.Sprintf(" (true of Kubernetes %s, but not of %s)", kinds.Newest, kinds.SecondGuess)
	found.Help += " No version was stated: give the cluster's with --kubernetes-version."
	return found
}

// involvesOtherUnit matters because other units keep their first guess, so a second one would only hide them.
func involvesOtherUnit(unit *object.Unit, found finding.Finding) bool {
	return slices.ContainsFunc(found.Related, func(related source.Related) bool {
		file := related.At.File()
		return file != "" && file != found.At.File() && !unit.Reads(func(name string) bool { return name == file })
	})
}

// faultPlace tells a fault without the names that a guess changes.
type faultPlace struct {
	rule, file   string
	line, column int
	// object is the position of the object in its unit, counted from 1. It is 0 where that cannot be compared.
	object int
}

// lacksAPI stands in a faultPlace for the refusal of an object's apiVersion, wherever that is written.
const lacksAPI = "apiVersion"

// faultPlaces returns the function that places the findings of a unit, to compare them with those of another.
func faultPlaces(unit, other *object.Unit) func(finding.Finding) faultPlace {
	positions := map[*value.Node]int{}
	if len(unit.Objects) == len(other.Objects) {
		for i, o := range unit.Objects {
			positions[o.Root] = i + 1
		}
		// What was not built again, such as a kubeconfig in a Secret, still points to the first objects.
		for i, o := range unit.FirstGuess().Objects {
			positions[o.Root] = i + 1
		}
	}
	return func(found finding.Finding) faultPlace {
		return faultPlace{found.Rule, found.At.File(), found.At.Line, found.At.Column, positions[found.Root]}
	}
}

// indexFaults gives the worst severity at each place.
func indexFaults(unit, other *object.Unit, findings []finding.Finding) map[faultPlace]finding.Severity {
	place := faultPlaces(unit, other)
	severities := map[faultPlace]finding.Severity{}
	for _, found := range findings {
		at := place(found)
		severities[at] = max(severities[at], found.Severity)
		if at.object > 0 && found.Rule == validate.UnknownKind && found.Severity == finding.Error {
			severities[faultPlace{object: at.object, rule: lacksAPI}] = finding.Error
		}
	}
	return severities
}
