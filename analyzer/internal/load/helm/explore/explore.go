// Package explore renders a chart with made-up values that enter the branches which its own values leave out.
// It shrinks each fault to the fewest values that show it, and reports only what made-up values can prove.
package explore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/helm/usage"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// These bound the work on one chart. They are counts, so that the report is the same on every machine.
const (
	// MaxRenders counts all renders, of which most run one template.
	MaxRenders = 200
	maxPacks   = 24
	maxDemands = 300
)

// Chart is what there is to explore. Its paths start at the top chart's values.
type Chart struct {
	Usage *usage.Usage
	// Value is what a path holds before any setting. Schema and Example describe it, and may return nil.
	Value, Schema, Example func(path []string) *value.Node
	// IsLocked reports whether a path must stay as it is.
	IsLocked func(path []string) bool
	Serves   func(api string) bool
	// IsOwn reports whether a template is the user's to edit.
	IsOwn func(template string) bool
	// Render returns the faults of a trial.
	Render func(Trial) []Fault

	samples lazy.Map[string, Setting]
	// demands are the conditions under which the chart calls fail, as far as settings decide them.
	demands []*usage.Condition
}

// Trial is one render.
type Trial struct {
	Settings []Setting
	// Templates are those to run, or nil for all.
	Templates []string
	// Second asks for the second samples, and for the second guess of the release's name.
	Second bool
	// IsSurvey marks a render that only looks for faults. It need not be exact, nor meet the chart's schema.
	IsSurvey bool
}

// Result is what an exploration found.
type Result struct {
	Findings []Finding
	Renders  int
	// IsCutShort means that a bound left branches or faults unexplored.
	IsCutShort bool
}

// Finding is a fault with the fewest settings that show it.
type Finding struct {
	finding.Finding
	Settings []Setting
}

type explorer struct {
	*Chart
	Result
	goals []goal
	// trials holds the faults of each render so far.
	trials map[string][]Fault
	// causes holds the fewest settings for each fault that has been looked into.
	causes map[faultID][]Setting
	// obstacles are the causes of the faults that hide the rest of a template.
	obstacles [][]Setting
}

// Run explores the chart.
func Run(chart *Chart) Result {
	chart.demands = demandsOf(chart.Usage.Refusals)
	e := &explorer{Chart: chart, goals: chart.goals(), trials: map[string][]Fault{}, causes: map[faultID][]Setting{}}
	packs, isComplete := chart.packs(e.goals)
	e.IsCutShort = !isComplete
	// Each pack is rendered once before any fault is shrunk, so that one broken template cannot use up the renders.
	var surveys []Trial
	for _, p := range packs {
		survey := Trial{Settings: p.settings, Templates: p.templates, IsSurvey: true}
		e.render(survey)
		surveys = append(surveys, survey)
	}
	for len(surveys) > 0 {
		next, isNeeded := e.examine(surveys[0])
		surveys = surveys[1:]
		if isNeeded {
			surveys = append(surveys, next)
		}
	}
	return e.Result
}

func (e *explorer) render(trial Trial) []Fault {
	id := fmt.Sprint(Arguments(trial.Settings), strings.Join(trial.Templates, "\x00"), trial.Second, trial.IsSurvey)
	faults, isKnown := e.trials[id]
	switch {
	case isKnown:
	case e.Renders == MaxRenders:
		e.IsCutShort = true
	default:
		e.Renders++
		faults = e.Render(trial)
		e.trials[id] = faults
	}
	return faults
}

// examine looks into the faults of a survey. One failure hides the next, so it returns the survey that
// runs the failed templates again, without the settings that broke them.
func (e *explorer) examine(survey Trial) (next Trial, isNeeded bool) {
	next = Trial{Settings: survey.Settings, IsSurvey: true}
	isInPart := false
	isOwedToSamples := e.owedToSamples(survey)
	for _, fault := range e.render(survey) {
		if fault.Class == Unrendered {
			isInPart = true
			continue
		}
		if _, isKnown := e.causes[fault.id()]; !isKnown && fault.Class != Refused {
			e.causes[fault.id()] = nil
			if !isOwedToSamples(fault) {
				e.investigate(fault, survey.Settings)
			}
		}
		if fault.Class.stopsTemplate() && len(e.causes[fault.id()]) > 0 {
			next.Templates = append(next.Templates, fault.Template)
		}
	}
	for _, cause := range e.obstacles {
		if holdsAll(next.Settings, cause) {
			// The last setting is that of the innermost branch.
			next.Settings = slices.DeleteFunc(slices.Clone(next.Settings), cause[len(cause)-1].equals)
		}
	}
	isNeeded = len(next.Templates) > 0 && len(next.Settings) < len(survey.Settings)
	if isInPart {
		next.Templates = survey.Templates
		e.IsCutShort = e.IsCutShort || !isNeeded
	}
	return next, isNeeded
}

func (e *explorer) investigate(fault Fault, settings []Setting) {
	cause := e.shrink(fault, settings)
	if len(cause) == 0 {
		return
	}
	e.causes[fault.id()] = cause
	if fault.Class.stopsTemplate() {
		e.obstacles = append(e.obstacles, cause)
	}
	if proven, isProven := e.prove(fault, cause); isProven {
		e.Findings = append(e.Findings, Finding{proven, cause})
	}
}
