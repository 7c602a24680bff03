package registry

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Pattern is text in which each * stands for any text.
type Pattern string

// Matches compares the pattern with the whole of the text.
func (p Pattern) Matches(text string) bool {
	start, pattern, hasStar := strings.Cut(string(p), "*")
	if !hasStar {
		return start == text
	}
	text, fits := strings.CutPrefix(text, start)
	for fits {
		var part string
		part, pattern, hasStar = strings.Cut(pattern, "*")
		if !hasStar {
			return strings.HasSuffix(text, part)
		}
		_, text, fits = strings.Cut(text, part)
	}
	return false
}

// MatchesAny reports whether one of the patterns matches the text.
func MatchesAny(patterns []Pattern, text string) bool {
	return slices.ContainsFunc(patterns, func(pattern Pattern) bool { return pattern.Matches(text) })
}

// Conditions are written as a map from a path to its choices: {kind: [Service, null]}. A condition holds if the value
// at its path fits one of the choices. A choice is a Pattern, or null for an absent value. A lone * fits every value
// but an absent one and the empty string. Where the path goes through a list, one item that fits is enough.
type Conditions []Pair[Path, []*Pattern]

func holds(condition Pair[Path, []*Pattern], start *value.Node) bool {
	if !condition.Key.leadsToSeveral() {
		return fitsAny(condition.Key.Follow(start), condition.Value)
	}
	fits := false
	condition.Key.Each(start, func(node *value.Node) { fits = fits || fitsAny(node, condition.Value) })
	return fits
}

// All reports whether every condition holds.
func (c Conditions) All(start *value.Node) bool {
	for _, condition := range c {
		if !holds(condition, start) {
			return false
		}
	}
	return true
}

// Any reports whether some condition holds.
func (c Conditions) Any(start *value.Node) bool {
	for _, condition := range c {
		if holds(condition, start) {
			return true
		}
	}
	return false
}

// AnyMayHold is Any, but an unknown value fits every choice.
func (c Conditions) AnyMayHold(start *value.Node) bool {
	for _, condition := range c {
		if condition.Key.Follow(start).IsUnknown() {
			return true
		}
	}
	return c.Any(start)
}

func fitsAny(node *value.Node, choices []*Pattern) bool {
	isEmptyString := node.Kind() == value.String && node.Str() == ""
	return slices.ContainsFunc(choices, func(choice *Pattern) bool {
		switch {
		case choice == nil || !node.IsSet():
			return choice == nil && !node.IsSet()
		case *choice == "*":
			return !isEmptyString
		}
		// A map, a list and a wholly unknown value have no text.
		return (isEmptyString || node.Text() != "") && choice.Matches(node.Text())
	})
}
