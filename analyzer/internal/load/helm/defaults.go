package helm

import (
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Many charts are never installed with their defaults alone. This file tells what they leave to the
// installer from what is wrong with them.

var rangeAction = lazy.Regexp(`^\s*\{\{-?\s*range\b`)

// leavesOpen reports whether a value is empty only because the installer is to give it. Number is the
// template's line that wrote it, and from its path in the values, if a function wrote it.
func (t *template) leavesOpen(node *value.Node, number int, from []string) bool {
	if node.Len() == 0 && number > 0 && t.readsAwaitedValue(number) {
		return true
	}
	if t.release.Whole || !isEmpty(node) || node.Key() == "namespace" {
		return false
	}
	if number > 0 && !strings.Contains(t.line(number), "{{") {
		return node.Kind() == value.Null && rangeAction().MatchString(t.line(number+1))
	}
	if from == nil {
		from = t.findValues(node, number)
	}
	if from == nil {
		return false
	}
	return t.gapAt(from) != noGap
}

// readsAwaitedValue reports whether a line reads an unset value that a dependency has a default for, or that may be
// the one which the chart demands elsewhere.
func (t *template) readsAwaitedValue(number int) bool {
	if len(t.release.chart.absent) == 0 && !t.release.demandsValues {
		return false
	}
	line := t.failedAt(number, "", "")
	if t.release.demandsValues {
		return line.readsUnset()
	}
	return slices.ContainsFunc(line.paths, func(steps []string) bool {
		setting, _ := t.setting(steps)
		return setting == nil && t.mayComeFromDependency(steps) && !strings.Contains(line.text, "default")
	})
}

func (r *release) defaults() *value.Node { return r.root(r.chart.files["values.yaml"]) }

func isEmpty(node *value.Node) bool {
	return node.Kind() == value.Null || node.Kind() == value.String && node.Str() == ""
}

// environments lists the files such as values-prod.yaml, if the chart may be given one that it has not.
func (r *release) environments() (files []string) {
	for inside, name := range r.chart.files {
		if !r.Whole && IsExtraValuesFile(inside) && !strings.HasPrefix(inside, "ci/") {
			files = append(files, name)
		}
	}
	return files
}

// expects reports whether the chart's other files show that an installation sets a value.
func (t *template) expects(steps []string) bool {
	r := t.release
	dir := path.Dir(r.chart.files[chartFolder(t.Source)+FileName])
	// Some charts keep the schema as YAML, and convert it when they are packaged.
	for _, name := range []string{"values.schema.json", "values.schema.yaml"} {
		// Such a chart's .helmignore often lists the YAML.
		file, _, err := r.Find(dir, name)
		if err != nil {
			continue
		}
		schema := r.root(file)
		for _, step := range steps {
			schema = schema.Get("properties", step)
		}
		if schema.IsSet() {
			return true
		}
	}
	return slices.ContainsFunc(r.environments(), func(file string) bool {
		// A deployer gives all its charts the same globals.
		return steps[0] == "global" || follow(r.root(file), slices.Concat(t.Subchart, steps)).IsSet()
	})
}

var emptyTag = lazy.Regexp(`(?m)^[ -]*image: +[^\s"']*: *$`)

// awaitsTag reports whether text may be broken only by an unquoted image that has no tag yet.
func (r *release) awaitsTag(text string) bool {
	return len(r.environments()) > 0 && emptyTag().MatchString(text)
}
