package helm

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// enginePath is the engine's account of how it came to the fault, which may quote whole values.
var enginePath = lazy.Regexp(
	`(?s)^.*executing "[^"]*" at <.*?>:\s*|(cannot parse template|error during tpl function execution for) ".*?[^\\]": `,
)

// explain reports a failure. It returns nothing for one that a dependency which is not at hand may mend, since that has its own note.
func (r *release) explain(failure *render.Failure) []finding.Finding {
	switch {
	case failure.Cause == render.Aborted:
		return []finding.Finding{build.Aborted(r.start(), "the chart", failure.Message)}
	case failure.Cause == render.Schema:
		return r.misfit(failure)
	case failure.Line == 0:
		return []finding.Finding{r.unloadable(failure.Message)}
	}
	t := r.template(render.Output{Source: failure.Source, Subchart: failure.Subchart})
	message := cmp.Or(build.Clip(enginePath().ReplaceAllString(failure.Message, "")), "no reason is given")
	line := t.failedAt(failure.Line, failure.Expression, message)
	if !failure.Unparsed && line.needsDependency() {
		if !line.lacksOwnHelper() {
			return nil
		}
		note := build.Undecided(line.lineSpan(failure.Line), "this template was not checked, because it fails: "+message,
			"Define the helper, unless a dependency that is not at hand does.")
		note.Suspect = true
		return []finding.Finding{note}
	}
	if help, isNarrowed := narrowedDot(failure.Expression, message); isNarrowed && !strings.Contains(failure.Message, "tpl function") {
		return []finding.Finding{build.Failure(line.lineSpan(failure.Line), "the template fails: "+message, help)}
	}
	fault := line.fault(failure)
	fault.Missing = failure.Cause == render.Demanded || !failure.Unparsed && absentValue().MatchString(message)
	return []finding.Finding{fault}
}

func (f failedLine) fault(failure *render.Failure) finding.Finding {
	at := f.lineSpan(failure.Line)
	whole := strings.Join(f.lines, "\n")
	demanded := failure.Cause == render.Demanded
	asksCluster := strings.Contains(whole, ".Capabilities.APIVersions") || strings.Contains(whole, "lookup ")
	const correct = "Correct the template; `helm template` shows the same error."
	switch {
	case failure.Unparsed:
		return build.Failure(at, "the template does not parse: "+f.message, correct)
	case demanded && asksCluster && f.release.Whole, strings.Contains(f.text, "lookup "), f.gap() == fromCluster:
		return build.Undecided(at, "this template was not checked, because it asks the cluster: "+f.message,
			"Pipe the output of `helm template --dry-run=server` to `klint check -`.")
	case demanded && f.release.Whole:
		return build.Failure(at, "the chart refuses these values: "+f.message, "Set the value that it asks for.")
	case demanded:
		return build.Undecided(at, needsValues+f.message, passValues)
	case f.awaitsValues():
		return f.release.awaiting(at, f.message)
	case f.readsPlaceholder():
		return build.Undecided(at, "this template was not checked, because it fails while its values hold placeholders: "+f.message, passValues)
	case strings.Contains(f.message, "nil pointer"):
		return build.Failure(at, "the template fails: "+f.message, "Give the map a default in values.yaml, or guard the use with `with` or `if`.")
	}
	return build.Failure(at, "the template fails: "+f.message, correct)
}

// awaiting is the note for a template that fails without a value which it does not ask for.
func (r *release) awaiting(at source.Span, why string) finding.Finding {
	note := build.Undecided(at, needsValues+why, passValues)
	note.Suspect = !r.demandsValues
	return note
}

const (
	needsValues = "this template was not checked, because the chart needs more values: "
	passValues  = "Pass the values with --values, or list them under charts in .klint.yaml."
)

func (r *release) misfit(failure *render.Failure) []finding.Finding {
	path := failure.ValuesPath
	own := r.template(render.Output{})
	lacksDependency := len(path) == 0 &&
		slices.ContainsFunc(r.chart.absent, func(key string) bool { return strings.Contains(failure.Message, key) })
	if failure.Required && (lacksDependency || len(path) > 0 && own.mayComeFromDependency(path)) {
		return nil
	}
	at := r.start()
	faulty := path
	if failure.RefusedKey != "" {
		faulty = append(slices.Clip(path), failure.RefusedKey)
	}
	for steps := faulty; len(steps) > 0; steps = steps[:len(steps)-1] {
		if node, _ := r.lookUp(nil, steps); node != nil {
			at = node.KeySpan()
			at.Origin = &source.Origin{File: at.File(), Privacy: source.Private}
			break
		}
	}
	what := "values.schema.json says that " + strings.Join(append([]string{".Values"}, path...), ".") + " " + failure.Message
	if r.Whole && (len(path) == 0 || !r.isPlaceholderAt(nil)(path)) {
		fault := build.Failure(at, "the chart refuses these values: "+what, "Correct the value, or the schema.")
		fault.Missing = r.isDemand(failure)
		return []finding.Finding{fault}
	}
	note := build.Undecided(at, "the chart was not checked whole, because it needs other values: "+what, passValues)
	note.Suspect = !r.Whole && !r.isDemand(failure)
	return []finding.Finding{note}
}

// isDemand reports whether the chart openly asks for a value, by `required`, `fail` or its schema.
func (r *release) isDemand(failure *render.Failure) bool {
	if failure.Cause != render.Schema || failure.Required || len(failure.ValuesPath) == 0 {
		return failure.Cause == render.Demanded || failure.Required
	}
	setting, _ := r.lookUp(nil, failure.ValuesPath)
	return setting == nil || isEmpty(setting) || setting.Kind() != value.String && setting.Text() == "" && setting.Len() == 0
}

// unloadable is a failure before any template ran, most often a file that does not parse.
func (r *release) unloadable(message string) finding.Finding {
	var files []string
	for inside, name := range r.chart.files {
		base := path.Base(inside)
		if slices.Contains([]string{FileName, "values.yaml", "requirements.yaml"}, base) && strings.Contains(message, base) {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	files = append(files, r.start().File())
	for _, values := range r.Values {
		if values.File != "" {
			files = append(files, values.File)
		}
	}
	for _, name := range files {
		raw, _ := r.Text(name)
		if faults := build.NotUTF8(name, raw, finding.RenderFailed, "Helm"); len(faults) > 0 {
			return faults[0]
		}
		file := r.Documents(name)
		if manifest.IsTemplate(file) {
			return build.Undecided(
				source.Start(file[0].Origin.File),
				"the chart was not checked, because this file is a template of another tool",
				"Check the files that the tool writes.",
			)
		}
		for _, document := range file {
			if document.Root == nil {
				fault := document.Faults[len(document.Faults)-1]
				fault.Rule, fault.Message = finding.RenderFailed, "Helm cannot read this file: "+fault.Message
				return fault
			}
		}
	}
	return r.refused(message)
}

// scriptToken is a word in capitals, such as CHART_VERSION, for a release script to replace.
var scriptToken = lazy.Regexp(`^[A-Z_]*(VERSION|NAME|TAG)[A-Z_]*$`)

func (r *release) refused(message string) finding.Finding {
	at := r.start()
	for key, node := range r.root(at.File()).Fields() {
		if !strings.Contains(message, "metadata."+key) && !strings.Contains(message, "Metadata."+key) {
			continue
		}
		at = node.Span()
		if node.IsUnknown() || value.HasFillInMarker(node.Text()) || scriptToken().MatchString(node.Text()) {
			return build.Undecided(
				at,
				"the chart cannot be checked until the placeholder here is filled in",
				"Check the chart after the step that fills it in.",
			)
		}
	}
	return build.Failure(at, "Helm cannot load the chart: "+build.Clip(message), "Run `helm lint "+r.Dir+"` for more.")
}
