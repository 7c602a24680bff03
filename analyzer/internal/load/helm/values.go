package helm

import (
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var valuesPath = lazy.Regexp(`\.Values((?:\.\w+)+)`)

// pathsIn returns the distinct paths into the values that a template's text reads.
func pathsIn(text string) (paths []string) {
	if !strings.Contains(text, ".Values.") {
		return nil
	}
	for _, match := range valuesPath().FindAllStringSubmatch(text, -1) {
		if !slices.Contains(paths, match[1][1:]) {
			paths = append(paths, match[1][1:])
		}
	}
	return paths
}

// overrides are the values that the chart is given, the one that wins first.
func (r *release) overrides() (roots []*value.Node) {
	roots = slices.Clone(r.parameterValues())
	for _, values := range slices.Backward(r.Values) {
		if values.File == "" {
			roots = append(roots, values.Root)
			continue
		}
		for _, document := range slices.Backward(r.Documents(values.File)) {
			roots = append(roots, document.Root)
		}
	}
	return roots
}

// lookUp finds the line that sets a path of a subchart's values, and whether that overrides the chart's own.
func (r *release) lookUp(subchart, steps []string) (node *value.Node, given bool) {
	full := slices.Concat(subchart, steps)
	if steps[0] == "global" {
		full = steps
	}
	for _, root := range r.overrides() {
		if node := follow(root, full); node != nil {
			return node, true
		}
	}
	return follow(r.defaults(), full), false
}

// setting is lookUp for a template, which also has the defaults of the subchart that it is in.
func (t *template) setting(steps []string) (node *value.Node, given bool) {
	node, given = t.release.lookUp(t.Subchart, steps)
	if folder := chartFolder(t.Source); node == nil && folder != "" && t.Source != "" {
		node = follow(t.release.root(t.release.chart.files[folder+"values.yaml"]), steps)
	}
	return node, given
}

// isSetByParent reports whether the template is a subchart's, and the chart above it sets the value.
func (t *template) isSetByParent(steps []string) bool {
	node, _ := t.release.lookUp(t.Subchart, steps)
	return len(t.Subchart) > 0 && node != nil
}

func follow(node *value.Node, steps []string) *value.Node {
	for _, step := range steps {
		if index, err := strconv.Atoi(step); err == nil && node.Kind() == value.List {
			node = node.Index(index)
		} else if node.Kind() == value.Map {
			node = node.Get(step)
		} else {
			return nil
		}
	}
	return node
}
