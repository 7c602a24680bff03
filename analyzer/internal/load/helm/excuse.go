package helm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// A failure is excused only by something that could mend that very failure: a dependency that is not at hand,
// or a value that the installer is still to give.

// failedLine is what is known of the values on which a render failed.
type failedLine struct {
	*template
	number                    int
	text, expression, message string
	// paths lead to the values that the failed expression reads, or else its line.
	paths [][]string
}

func (t *template) failedAt(number int, expression, message string) failedLine {
	failed := failedLine{template: t, number: number, text: t.line(number), expression: expression, message: message}
	paths := pathsIn(expression)
	if len(paths) == 0 {
		paths = pathsIn(failed.text)
	}
	for _, path := range paths {
		failed.paths = append(failed.paths, strings.Split(path, "."))
	}
	return failed
}

var absentHelper = lazy.Regexp(`no template "([^"]*)" associated|template "([^"]*)" not defined`)

// needsDependency reports whether a dependency that is not at hand could supply what is lacking.
func (f failedLine) needsDependency() bool {
	c := f.release.chart
	if len(c.notes) == 0 {
		return false
	}
	if match := absentHelper().FindStringSubmatch(f.message); match != nil {
		return !f.release.definesNearMiss(match[1] + match[2])
	}
	if f.message != "" && f.gap() == fromDependency {
		return true
	}
	if len(f.paths) == 0 {
		// The value came through a variable or an argument, so only the whole template tells whose it may be.
		whole := strings.Join(f.lines, "\n")
		return f.lines == nil || strings.Contains(f.text, "{{") && (c.imports || path.Base(f.Source)[0] == '_' ||
			slices.ContainsFunc(append([]string{".Subcharts", "global"}, c.absent...), func(key string) bool {
				return strings.Contains(whole, key)
			}))
	}
	return strings.Contains(f.text, ".Subcharts") || slices.ContainsFunc(f.paths, f.mayComeFromDependency)
}

// mayComeFromDependency reports whether a dependency that is not at hand could set a value.
func (t *template) mayComeFromDependency(steps []string) bool {
	c := t.release.chart
	if len(c.absent) == 0 {
		return false
	}
	return steps[0] == "global" || c.imports && !t.isMisspelt(steps) ||
		slices.ContainsFunc(steps[:min(2, len(steps))], func(key string) bool { return slices.Contains(c.absent, key) })
}

// lacksOwnHelper reports whether the absent helper is named after the chart itself, as a dependency's seldom is.
func (f failedLine) lacksOwnHelper() bool {
	c := f.release.chart
	match := absentHelper().FindStringSubmatch(f.message)
	name := ""
	for _, document := range f.release.Documents(c.files[FileName]) {
		name = document.Root.Get("name").Text()
	}
	return match != nil && strings.HasPrefix(match[1]+match[2], name+".") && !slices.Contains(c.absent, name)
}

var definition = lazy.Regexp(`define +"([^"]+)"`)

// definesNearMiss reports whether the name of a helper that is not defined is a typo of one that is.
func (r *release) definesNearMiss(helper string) bool {
	for inside, name := range r.chart.files {
		if !strings.HasPrefix(inside, "templates/") {
			continue
		}
		text, _ := r.Text(name)
		for _, match := range definition().FindAllStringSubmatch(text, -1) {
			if nearmiss.Typo(helper, match[1]) {
				return true
			}
		}
	}
	return false
}

// isMisspelt reports whether a path leaves the chart's defaults at a key that is a near miss of one that they have.
func (t *template) isMisspelt(steps []string) bool {
	holder := follow(t.release.defaults(), t.Subchart)
	for _, step := range steps {
		if holder.Get(step) != nil {
			holder = holder.Get(step)
			continue
		}
		for key := range holder.Fields() {
			if nearmiss.Typo(step, key) {
				return true
			}
		}
		break
	}
	return false
}

var (
	// absentArgument is how a function refuses a value that is not set.
	absentArgument = lazy.Regexp(`invalid value; expected |expected \w+; got interface \{\}`)
	// absentValue is any way in which the engine fails on a value that is not set, or is empty.
	absentValue = lazy.Regexp(`nil pointer|invalid value; expected |; got (interface \{\}|<nil>)|(index|len|slice) of (untyped )?nil|` +
		`index out of range|nil data|on type nil|on zero Value|nil map|invalid type for comparison|iterate over\s*$`)
	nilParent = lazy.Regexp(`nil pointer evaluating .*\.(\w+)$`)
)

// awaitsValues reports whether the line fails for want of a value that an installation gives.
func (f failedLine) awaitsValues() bool {
	r := f.release
	if r.Whole || slices.ContainsFunc(f.paths, f.isMisspelt) && f.gap() == noGap {
		return false
	}
	if absentArgument().MatchString(f.message) || r.demandsValues && f.readsUnset() {
		return true
	}
	if absentValue().MatchString(f.message) && f.gap() == emptyDefault {
		return true
	}
	match := nilParent().FindStringSubmatch(f.message)
	return match != nil && slices.ContainsFunc(slices.Concat(f.paths, r.trace().absent[f.read()]), func(steps []string) bool {
		parent := steps[:max(0, slices.Index(steps, match[1]))]
		return len(parent) > 0 && f.expects(parent)
	})
}

// read is the failed expression if that is a path which meets nil, and otherwise the whole line.
func (f failedLine) read() read {
	at := read{templateLine: templateLine{f.release.chart.files[f.Source], f.number}}
	if nilParent().MatchString(f.message) && strings.IndexAny(f.expression, ".$") == 0 {
		at.expression = f.expression
	}
	return at
}

// gap is the strongest among the values on which the line failed.
func (f failedLine) gap() gap { return f.release.trace().gaps[f.read()] }

// printsGap reports whether the line writes out a value that is still to come.
func (f failedLine) printsGap() bool {
	return slices.ContainsFunc(f.release.trace().printed[f.release.chart.files[f.Source]], func(printed printedValue) bool {
		return printed.line == f.number && printed.gap >= emptyDefault
	})
}

// readsUnset is also true of an action whose values cannot be told.
func (f failedLine) readsUnset() bool {
	return len(f.paths) == 0 && strings.Contains(f.text, "{{") || slices.ContainsFunc(f.paths, func(steps []string) bool {
		setting, _ := f.setting(steps)
		return setting == nil || isEmpty(setting)
	})
}

// readsPlaceholder reports whether the line may fail on a value that is filled in later.
func (f failedLine) readsPlaceholder() bool {
	if len(f.paths) == 0 {
		return slices.ContainsFunc(f.release.overrides(), holdsPlaceholder)
	}
	return slices.ContainsFunc(f.paths, f.release.isPlaceholderAt(f.Subchart))
}

// isPlaceholderAt returns the test of whether a placeholder stands at, above or below a path of a subchart's values.
func (r *release) isPlaceholderAt(subchart []string) func(steps []string) bool {
	return func(steps []string) bool {
		if steps[0] != "global" {
			steps = slices.Concat(subchart, steps)
		}
		return slices.ContainsFunc(r.overrides(), func(root *value.Node) bool {
			return holdsPlaceholder(cmp.Or(follow(root, steps), root.Get(steps...)))
		})
	}
}

// holdsPlaceholder passes over {{ x }}, which a chart fills in itself with tpl.
func holdsPlaceholder(root *value.Node) (found bool) {
	root.Walk(func(node *value.Node) bool {
		found = found || node.IsUnknown() && !strings.Contains(node.Text(), "{{")
		return !found
	})
	return found
}
