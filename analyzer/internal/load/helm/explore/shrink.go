package explore

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// trialFor runs only the template of a fault, unless that lies between two objects.
func trialFor(fault Fault, settings []Setting) Trial {
	if fault.Class == AbsentPort {
		return Trial{Settings: settings}
	}
	return Trial{Settings: settings, Templates: []string{fault.Template}}
}

func (e *explorer) find(fault Fault, trial Trial) (Fault, bool) {
	for _, other := range e.render(trial) {
		if other.id() == fault.id() {
			return other, true
		}
	}
	return Fault{}, false
}

// fewSuspects is the number of settings up to which plain halving takes the fewest renders.
const fewSuspects = 8

// shrink returns the fewest of the settings that show a fault. It returns none for one that the chart's own values show.
func (e *explorer) shrink(fault Fault, settings []Setting) []Setting {
	shows := func(part []Setting) bool {
		_, found := e.find(fault, trialFor(fault, inOrderOf(settings, part)))
		return found
	}
	around, near, inTemplate := e.suspects(fault, settings)
	candidates := [][]Setting{around, near, inTemplate, settings}
	if fault.Class == WrongValue || fault.Class == AbsentPort {
		// Samples cause many of these and prove none. One render without samples rules out all those of a template.
		candidates = [][]Setting{e.withoutSamples(around, fault.Class), e.withoutSamples(inTemplate, fault.Class)}
		if !shows(candidates[1]) {
			return nil
		}
	}
	if shows(nil) {
		return nil
	}
	for _, suspects := range candidates {
		if len(suspects) == 0 || !shows(suspects) {
			continue
		}
		if fault.Class.needsOneGoal() && len(suspects) > fewSuspects {
			suspects = e.withinOneGoal(suspects, shows)
			if !shows(suspects) {
				return nil
			}
		}
		return inOrderOf(settings, halve(nil, suspects, shows))
	}
	return nil
}

func (e *explorer) withoutSamples(settings []Setting, class Class) []Setting {
	return slices.DeleteFunc(slices.Clone(settings), func(setting Setting) bool {
		return setting.Origin != Flag || class == WrongValue && e.isPrintedBoolean(setting)
	})
}

// owedToSamples tells which wrong values of a survey are gone without samples. One render serves all their templates.
func (e *explorer) owedToSamples(survey Trial) func(Fault) bool {
	var templates []string
	var flags []Setting
	for _, fault := range e.render(survey) {
		if _, isKnown := e.causes[fault.id()]; fault.Class == WrongValue && !isKnown && !slices.Contains(templates, fault.Template) {
			_, _, inTemplate := e.suspects(fault, survey.Settings)
			templates = append(templates, fault.Template)
			flags = append(flags, e.withoutSamples(inTemplate, WrongValue)...)
		}
	}
	if len(templates) < 2 {
		return func(Fault) bool { return false }
	}
	left := e.render(Trial{Settings: inOrderOf(survey.Settings, flags), Templates: templates, IsSurvey: true})
	return func(fault Fault) bool {
		return fault.Class == WrongValue && !slices.ContainsFunc(left, func(other Fault) bool {
			return other.id() == fault.id() || other.Class == Unrendered || other.Template == fault.Template && other.Class.stopsTemplate()
		})
	}
}

// shortestStart returns the shortest start of the candidates that shows the fault. Its last setting is one of the cause.
func shortestStart(candidates []Setting, shows func([]Setting) bool) []Setting {
	low, high := 0, len(candidates)
	for high-low > 1 {
		if middle := low + (high-low)/2; shows(candidates[:middle]) {
			high = middle
		} else {
			low = middle
		}
	}
	return candidates[:high]
}

// withinOneGoal keeps the suspects that a cause may have if it lies within one goal. Halving takes many renders for each
// setting of a cause, while its last switch already tells which others it may have.
func (e *explorer) withinOneGoal(suspects []Setting, shows func([]Setting) bool) []Setting {
	kept := slices.DeleteFunc(slices.Clone(suspects), func(setting Setting) bool { return !setting.isFill })
	switches := switchesOf(suspects)
	if len(switches) == 0 {
		return suspects
	}
	switches = shortestStart(switches, func(part []Setting) bool { return shows(slices.Concat(part, kept)) })
	last := switches[len(switches)-1]
	for _, g := range e.goals {
		if slices.ContainsFunc(g.settings, last.equals) {
			kept = append(kept, inOrderOf(switches, g.settings)...)
		}
	}
	return inOrderOf(suspects, append(kept, last))
}

// suspects lists ever larger parts of the settings. A fault mostly needs only those of the branches around its line.
func (e *explorer) suspects(fault Fault, settings []Setting) (around, near, inTemplate []Setting) {
	// A parser notices broken YAML a little after its cause.
	const reach = 3
	for _, g := range e.goals {
		if g.Template != fault.Template {
			continue
		}
		inTemplate = append(inTemplate, g.settings...)
		if g.First <= fault.Line && fault.Line <= g.Last {
			around = append(around, g.settings...)
		}
		if g.First-reach <= fault.Line && fault.Line <= g.Last+reach {
			near = append(near, g.settings...)
		}
	}
	return inOrderOf(settings, around), inOrderOf(settings, near), inOrderOf(settings, inTemplate)
}

// inOrderOf returns those of the settings that a part has. One order lets equal trials share a render.
func inOrderOf(settings, part []Setting) []Setting {
	ids := map[string]bool{}
	for _, setting := range part {
		ids[setting.id()] = true
	}
	return slices.DeleteFunc(slices.Clone(settings), func(setting Setting) bool { return !ids[setting.id()] })
}

// halve returns the candidates that are needed beside the kept settings, which alone do not show the fault.
func halve(kept, candidates []Setting, shows func([]Setting) bool) []Setting {
	if len(candidates) == 1 {
		return candidates
	}
	first, second := candidates[:len(candidates)/2], candidates[len(candidates)/2:]
	if shows(slices.Concat(kept, first)) {
		return halve(kept, first, shows)
	}
	ofSecond := halve(slices.Concat(kept, first), second, shows)
	if shows(slices.Concat(kept, ofSecond)) {
		return ofSecond
	}
	return slices.Concat(halve(slices.Concat(kept, ofSecond), first, shows), ofSecond)
}

// prove returns the finding for a fault that is the chart's, and not that of the made-up values.
func (e *explorer) prove(fault Fault, cause []Setting) (finding.Finding, bool) {
	if !e.isEvidence(fault.Class, cause) {
		return finding.Finding{}, false
	}
	trial := trialFor(fault, cause)
	shown, found := e.find(fault, trial)
	if !found || shown.IsExcused != nil && shown.IsExcused() || e.isRefused(trial) && fault.Class != NarrowedDot {
		return finding.Finding{}, false
	}
	if fault.Class == AbsentPort && slices.ContainsFunc(e.render(trial), func(other Fault) bool { return other.Class.stopsTemplate() }) {
		return finding.Finding{}, false
	}
	trial.Second = true
	if _, found := e.find(fault, trial); !found {
		return finding.Finding{}, false
	}
	if fault.Class == NarrowedDot || fault.Class == AbsentHelper || fault.Class == WrongVersion {
		return shown.Finding, true
	}
	// Whoever turns a branch on also gives the values that it prints.
	filled := e.newState(cause...)
	filled.mayGuess = fault.Class.stopsTemplate()
	filled.fillPrinted(e.printsOf([]string{fault.Template}))
	_, found = e.find(fault, trialFor(fault, filled.settings))
	return shown.Finding, found
}

// isRefused reports whether the chart's schema refuses a trial, although it takes the chart's own values.
func (e *explorer) isRefused(trial Trial) bool {
	isRefusal := func(fault Fault) bool { return fault.Class == Refused }
	return slices.ContainsFunc(e.render(trial), isRefusal) &&
		!slices.ContainsFunc(e.render(Trial{Templates: trial.Templates}), isRefusal)
}

// isEvidence reports whether the settings are so little made up that they can prove a fault of a class.
func (e *explorer) isEvidence(class Class, cause []Setting) bool {
	// Settings of several goals may be options that exclude each other.
	switches := switchesOf(cause)
	if class.needsOneGoal() && !slices.ContainsFunc(e.goals, func(g goal) bool { return holdsAll(g.settings, switches) }) {
		return false
	}
	isCollection := func(setting Setting) bool { return setting.Value.Len() > 0 }
	switch class {
	case NarrowedDot, WrongVersion, WrongValue, AbsentPort:
		return true
	case AbsentHelper, BrokenYAML, UnknownField:
		return weakest(cause) < Guess
	case NilPointer:
		// A map that klint made up may lack what every real one has.
		isInNewMap := func(setting Setting) bool {
			return len(setting.Path) > 1 && e.Value(setting.Path[:len(setting.Path)-1]).Kind() != value.Map
		}
		return weakest(cause) < Guess && !slices.ContainsFunc(cause, isCollection) && !slices.ContainsFunc(cause, isInNewMap)
	case DuplicateKey:
		// Two values that each write the key are alternatives, such as an old setting and its successor.
		samples := slices.DeleteFunc(slices.Clone(cause), func(setting Setting) bool { return setting.Origin == Flag })
		return len(samples) <= 1 && !slices.ContainsFunc(cause, isCollection)
	default:
		return false
	}
}

// isPrintedBoolean is true of what may be no flag at all: charts write false for a number or a text that is not set.
func (e *explorer) isPrintedBoolean(setting Setting) bool {
	return setting.Value.Kind() == value.Bool && e.Usage.Top().At(setting.Path).Whole
}
