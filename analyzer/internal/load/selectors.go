package load

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// selectedIn returns the targets that a selector in an object, a patch, a template or a chart's values may match.
func (c *catalog) selectedIn(file string, targets []object.Selectable) (selected []object.Selectable) {
	text, _ := c.Text(file)
	if len(targets) == 0 || !strings.Contains(text, "elector") {
		return nil
	}
	selectors, whole := skimSelectors(text)
	for _, target := range targets {
		if slices.ContainsFunc(selectors, func(selector map[string]string) bool { return matches(selector, target.Labels) }) ||
			!whole && mentionsALabel(text, target.Labels) &&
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

// skimSelectors reads the selectors that have one label on each line, which a template's often do too.
// whole is false if there are others, which only parsing reveals.
func skimSelectors(text string) (selectors []map[string]string, whole bool) {
	whole = !strings.Contains(text, "matchExpressions")
	var open map[string]string
	var depth int
	for line := range strings.Lines(text) {
		if open == nil && !mentionsSelector(line) {
			continue
		}
		entry := strings.TrimLeft(line, " -")
		indent := len(line) - len(entry)
		if entry, _, _ = strings.Cut(entry, "#"); strings.TrimSpace(entry) == "" {
			continue
		}
		key, given, _ := strings.Cut(entry, ":")
		key, given = strings.Trim(key, `"' `), strings.Trim(given, "\"' \t\r\n")
		if indent <= depth {
			open = nil
		}
		// Flow style, anchors and aliases. A template's action merely matches nothing.
		whole = whole && (open == nil && !mentionsSelector(entry) || given == "{}" || strings.Contains(entry, "{{") || !strings.ContainsAny(entry, "{&*"))
		if mentionsSelector(key) && given == "" {
			open, depth = map[string]string{}, indent
			selectors = append(selectors, open)
		} else if open != nil {
			open[key] = given
		}
	}
	return selectors, whole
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
