package appset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/gotemplate"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// combine is for the two generators that are made of others.
func (e *expander) combine(settings *value.Node, outer *parameters, depth int) []parameters {
	if !e.require(settings, "generators", value.List) {
		return nil
	}
	generators := slices.Collect(settings.Get("generators").Items())
	switch isMatrix := settings.Key() == "matrix"; {
	case depth > 1:
		e.malformed(settings, "matrix and merge can only be nested once", "Split it into several ApplicationSets.")
	case isMatrix && len(generators) != 2:
		e.malformed(settings, "a matrix needs exactly two generators", "Nest a further matrix to combine three.")
	case isMatrix:
		return e.matrix(generators[0], generators[1], outer, depth+1)
	case len(generators) < 2:
		e.malformed(settings, "a merge needs two generators or more", "Add a generator, or use the one by itself.")
	case e.require(settings, "mergeKeys", value.List):
		return e.merge(generators, settings.Get("mergeKeys"), outer, depth+1)
	}
	return nil
}

func (e *expander) matrix(first, second *value.Node, outer *parameters, depth int) (sets []parameters) {
	for _, left := range e.generate(first, outer, depth) {
		known := left
		if outer != nil {
			known.Node = gotemplate.Merge(left.Node, outer.Node)
		}
		for _, right := range e.generate(second, &known, depth) {
			e.checkOverlap(left, right, second)
			sets = append(sets, parameters{Node: gotemplate.Merge(right.Node, left.Node), possible: left.possible || right.possible})
		}
		if !e.allows(len(sets), second) {
			return nil
		}
	}
	return sets
}

// checkOverlap reports a key that both sides of a matrix set, which only Go templates allow.
func (e *expander) checkOverlap(left, right parameters, at *value.Node) {
	if e.isGo || left.possible || right.possible || !e.spend(left.Len()*right.Len(), at) {
		return
	}
	for key, field := range right.Fields() {
		if other := left.Get(key); other != nil && !other.IsUnknown() && !field.IsUnknown() && other.Text() != field.Text() {
			e.malformed(at, fmt.Sprintf("both generators of the matrix set %q", key), "Rename one of the two, or set pathParamPrefix.")
			return
		}
	}
}

func (e *expander) merge(generators []*value.Node, keys *value.Node, outer *parameters, depth int) []parameters {
	sets := e.generate(generators[0], outer, depth)
	e.checkUnique(sets, keys)
	for _, generator := range generators[1:] {
		overrides := e.generate(generator, outer, depth)
		e.checkUnique(overrides, keys)
		var merged []parameters
		for _, base := range sets {
			merged = append(merged, override(base, overrides, keys)...)
			if !e.allows(len(merged), generator) || !e.spend(len(overrides)*keys.Len()*16, generator) {
				return nil
			}
		}
		sets = merged
	}
	return sets
}

// override returns what a set may become. Where a key is unknown, each override may apply, or none.
func override(base parameters, overrides []parameters, keys *value.Node) (outcomes []parameters) {
	for _, other := range overrides {
		verdict := yes
		for key := range keys.Items() {
			verdict = min(verdict, equal(mergeValue(base, key), mergeValue(other, key)))
		}
		if verdict == no {
			continue
		}
		merged := parameters{Node: gotemplate.Merge(base.Node, other.Node), possible: base.possible}
		if gotemplate.IsOpen(other.Node) {
			// It may override any parameter.
			merged.Node = gotemplate.Merge(gotemplate.Blur(base.Node), other.Node)
		}
		for key := range keys.Items() {
			if known := base.Get(key.Text()); known != nil && !known.IsUnknown() {
				merged.Node = merged.With(*known)
			}
		}
		if verdict == yes && !other.possible {
			return []parameters{merged}
		}
		merged.possible = true
		outcomes = append(outcomes, merged)
	}
	base.possible = base.possible || len(outcomes) > 0
	return append([]parameters{base}, outcomes...)
}

func mergeValue(set parameters, key *value.Node) *value.Node {
	if found := set.Get(key.Text()); found != nil {
		return found
	}
	if mayHave(set.Node, key.Text()) {
		return new(gotemplate.Text(key.Text(), gotemplate.Unknown))
	}
	return set.Get(strings.Split(key.Text(), ".")...)
}

// checkUnique reports two sets of one generator that have the same merge keys.
func (e *expander) checkUnique(sets []parameters, keys *value.Node) {
	seen := map[string]bool{}
	for _, set := range sets {
		var identity []string
		at := keys
		for key := range keys.Items() {
			if found := mergeValue(set, key); found.Str() != "" {
				identity = append(identity, found.Str())
				at = found
			}
		}
		if set.possible || len(identity) < keys.Len() {
			continue
		}
		joined := strings.Join(identity, "\x00")
		if seen[joined] {
			if at.Origin() == nil {
				at = keys
			}
			e.malformed(at, "two sets of parameters of one generator have the same mergeKeys",
				"Remove one, or add a key that tells them apart.")
		}
		seen[joined] = true
	}
}
