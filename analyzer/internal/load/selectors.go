package load

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// selectedIn returns the targets that a selector in an object, a patch, a template or a chart's values may match.
// A selector can be written in more ways than are read here, so of a label that is lost any sign counts.
func (c *catalog) selectedIn(file string, targets []object.Selectable) (selected []object.Selectable) {
	if len(targets) == 0 {
		return nil
	}
	text := c.searchable(file)
	selectors, needsParsing := skimSelectors(text)
	for _, target := range targets {
		if slices.ContainsFunc(selectors, func(selector map[string]string) bool { return matches(selector, target.Labels) }) ||
			slices.ContainsFunc(target.Lost, func(key string) bool { return strings.Contains(text, key) && hasWord(text, target.Labels[key]) }) ||
			needsParsing && mentionsALabel(text, target.Labels) &&
				slices.ContainsFunc(c.Documents(file), func(document parse.Document) bool { return selects(document.Root, target.Labels) }) {
			selected = append(selected, target)
		}
	}
	return selected
}

func mentionsSelector(text string) bool {
	return strings.Contains(text, "elector") || strings.Contains(text, "matchLabels")
}

func matches(selector, labels map[string]string) bool {
	for key, wanted := range selector {
		if label, has := labels[key]; !has || label != wanted {
			return false
		}
	}
	return len(selector) > 0
}

// skimSelectors reads the selectors that have one label on each line, as a template's often do too.
// It passes over a line that is a template's action, and keeps a value that is one, which then matches nothing.
func skimSelectors(text string) (selectors []map[string]string, needsParsing bool) {
	if !mentionsSelector(text) {
		return nil, false
	}
	needsParsing = strings.Contains(text, "matchExpressions")
	var open map[string]string
	var depth int
	for line := range strings.Lines(text) {
		if open == nil && !mentionsSelector(line) {
			continue
		}
		entry := strings.TrimLeft(line, " -")
		indent := len(line) - len(entry)
		if entry, _, _ = strings.Cut(entry, " #"); strings.TrimSpace(entry) == "" || entry[0] == '#' || strings.HasPrefix(entry, "{{") {
			continue
		}
		if indent <= depth {
			open = nil
		}
		key, given, _ := strings.Cut(entry, ":")
		key, given = strings.Trim(key, `"' `), strings.Trim(given, "\"' \t\r\n")
		needsParsing = needsParsing || (open != nil || mentionsSelector(entry)) && isFlowOrAlias(key, given)
		if mentionsSelector(key) && given == "" {
			open, depth = map[string]string{}, indent
			selectors = append(selectors, open)
		} else if open != nil {
			open[key] = given
		}
	}
	return selectors, needsParsing
}

func isFlowOrAlias(key, given string) bool {
	return strings.HasPrefix(key, "{") || given != "{}" && !strings.Contains(given, "{{") && strings.ContainsAny(given, "{&*")
}

func mentionsALabel(text string, labels map[string]string) bool {
	for key, label := range labels {
		if hasSetting(text, key, label) || hasSetting(text, "key", key) {
			return true
		}
	}
	return false
}

func selects(root *value.Node, labels map[string]string) (found bool) {
	root.Walk(func(node *value.Node) bool {
		if mentionsSelector(node.Key()) {
			selector := map[string]string{}
			for key, wanted := range node.Fields() {
				selector[key] = wanted.Text()
			}
			for expression := range node.Get("matchExpressions").Items() {
				_, has := labels[expression.Get("key").Text()]
				found = found || has
			}
			found = found || matches(selector, labels)
		}
		return !found
	})
	return found
}
