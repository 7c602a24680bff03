package explore

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/load/helm/usage"
)

// goal is a branch that the chart's values do not enter, with the settings that enter it alone.
type goal struct {
	usage.Branch
	settings []Setting
}

// pack is the settings of one render, which meet several goals at once.
type pack struct {
	*state
	// templates is nil for all.
	templates []string
	// refusals counts the calls of fail that the chart's values meet before any goal.
	refusals int
}

// goals leaves out the branches that no allowed setting enters, and those that only refuse the values.
func (c *Chart) goals() (goals []goal) {
	base := c.newState()
	refusals := base.countRefusals()
	onlyRefuses := map[*usage.Condition]bool{}
	for _, refusal := range c.Usage.Refusals {
		onlyRefuses[refusal] = true
	}
	for _, branch := range c.Usage.Branches {
		if !c.IsOwn(branch.Template) {
			continue
		}
		alone := c.newState()
		// A guessed shape can only show a narrowed dot or a wrong version.
		alone.mayGuess = branch.Narrows || branch.WritesObject
		if !alone.meet(branch.Guard, true) || len(alone.settings) == 0 || onlyRefuses[branch.Guard] {
			continue
		}
		if alone.avoidRefusals(refusals) {
			goals = append(goals, goal{branch, alone.settings})
		}
	}
	// Branches that need something switched off, or a guess, would keep many others out of their pack.
	rank := func(g goal) int {
		switch {
		case weakest(g.settings) == Guess:
			return 2
		case slices.ContainsFunc(g.settings, func(setting Setting) bool { return setting.Value.IsFalse() }):
			return 1
		}
		return 0
	}
	slices.SortStableFunc(goals, func(a, b goal) int { return rank(a) - rank(b) })
	return goals
}

// demandsOf picks the calls of fail that settings can be seen to meet. Each goal is held against each of them, and a
// helper that checks its arguments adds its calls at each use. One that is left out only costs a failed render.
func demandsOf(refusals []*usage.Condition) (demands []*usage.Condition) {
	for _, refusal := range refusals {
		if len(demands) < maxDemands && mayGive(refusal, true) {
			demands = append(demands, refusal)
		}
	}
	return demands
}

// mayGive reports whether any values let a condition be told to have a result.
func mayGive(condition *usage.Condition, result bool) bool {
	switch {
	case condition == nil:
		return false
	case condition.Operator == usage.Not:
		return mayGive(condition.Parts[0], !result)
	case condition.Operator == usage.All && result:
		return !slices.ContainsFunc(condition.Parts, func(part *usage.Condition) bool { return !mayGive(part, true) })
	case condition.Operator == usage.All:
		return slices.ContainsFunc(condition.Parts, func(part *usage.Condition) bool { return mayGive(part, false) })
	}
	return true
}

func (s *state) countRefusals() (count int) {
	for _, refusal := range s.demands {
		if s.evaluate(refusal) == yes {
			count++
		}
	}
	return count
}

// avoidRefusals gives what the chart demands with fail. It reports whether at most the allowed number of calls is left.
func (s *state) avoidRefusals(allowed int) bool {
	for _, refusal := range s.demands {
		if s.evaluate(refusal) == yes && !s.attempt(func() bool { return s.meet(refusal, false) }) {
			allowed--
		}
	}
	return allowed >= 0
}

// packs puts each goal into the first pack that it does not contradict. It reports whether all found room.
func (c *Chart) packs(goals []goal) (packs []*pack, isComplete bool) {
	isComplete = true
	refusals := c.newState().countRefusals()
	for _, g := range goals {
		mayGuess := weakest(g.settings) == Guess
		if slices.ContainsFunc(packs, func(p *pack) bool { return p.mayGuess == mayGuess && p.take(g) }) {
			continue
		}
		if len(packs) == maxPacks {
			isComplete = false
			continue
		}
		added := &pack{state: c.newState(), refusals: refusals}
		added.mayGuess = mayGuess
		if added.take(g) {
			packs = append(packs, added)
		}
	}
	if len(packs) > 0 {
		// A fault between two objects shows only beside the templates that have no goal.
		packs[0].templates = nil
	}
	for _, p := range packs {
		p.fillPrinted(c.printsOf(p.templates))
	}
	return packs, isComplete
}

func (p *pack) take(g goal) bool {
	before := len(p.settings)
	isMet := p.attempt(func() bool {
		return p.meet(g.Guard, true) && (len(p.settings) == before || p.avoidRefusals(p.refusals))
	})
	if isMet && !slices.Contains(p.templates, g.Template) {
		p.templates = append(p.templates, g.Template)
	}
	return isMet
}

func (c *Chart) printsOf(templates []string) (prints []*usage.Print) {
	for _, printed := range c.Usage.Prints {
		if templates == nil || slices.Contains(templates, printed.Top.File) {
			prints = append(prints, printed)
		}
	}
	return prints
}
