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
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// enginePath is the engine's account of how it came to the fault, which may quote whole values.
var enginePath = lazy.Regexp(`(?s)^.*executing "[^"]*" at <.*?>:\s*|(cannot parse template|error during tpl function execution for) ".*?[^\\]": `)

// fail reports why a chart has no objects. Where a part of it is missing, that may be why, and is all that is said.
func (r *release) fail(unit *object.Unit, fault finding.Finding) {
	unit.Faults = slices.Clone(r.chart.remarks)
	for i := range unit.Faults {
		unit.Faults[i].Message = strings.Replace(unit.Faults[i].Message, checkedWithout, "the chart cannot be checked without ", 1)
	}
	if len(unit.Faults) == 0 || fault.Target == certain {
		unit.Faults = append(unit.Faults, fault)
	}
}

// certain is the Target of a failure that no missing dependency can have caused.
const certain = "the chart's own text"

func (r *release) explain(failure *render.Failure) finding.Finding {
	if failure.Cause == render.Aborted {
		return build.Aborted(r.start(), "the chart", failure.Message)
	}
	if failure.Cause == render.Schema {
		return r.misfit(failure)
	}
	if failure.Line == 0 {
		return r.unloadable(failure.Message)
	}
	template := r.template(render.Output{Source: failure.Source, Subchart: failure.Subchart})
	at := template.lineSpan(failure.Line)
	message := cmp.Or(build.Clip(enginePath().ReplaceAllString(failure.Message, "")), "no reason is given")
	nearby := strings.Join(template.lines, "\n")
	switch {
	case failure.Cause == render.Demanded && (strings.Contains(nearby, ".Capabilities.APIVersions") || strings.Contains(nearby, "lookup ")) && r.Whole,
		strings.Contains(template.line(failure.Line), "lookup "):
		return build.Undecided(at, "the chart was not checked, because it asks the cluster: "+message, "Pipe the output of `helm template --dry-run=server` to `klint check -`.")
	case failure.Cause == render.Demanded && r.Whole:
		return build.Failure(at, "the chart refuses these values: "+message, "Set the value that it asks for.")
	case failure.Cause == render.Demanded, r.awaitsValues(template.line(failure.Line), message):
		return build.Undecided(at, needsValues+message, passValues)
	case r.hasPlaceholders():
		return build.Undecided(at, "the chart was not checked, because it fails while its values hold placeholders: "+message, passValues)
	}
	fault := build.Failure(at, "the template fails: "+message, "Correct the template; `helm template` shows the same error.")
	if strings.Contains(message, "nil pointer") {
		fault.Help = "Give the map a default in values.yaml, or guard the use with `with` or `if`."
	}
	if failure.Unparsed {
		fault.Message, fault.Target = "the template does not parse: "+message, certain
	}
	return fault
}

const (
	needsValues = "the chart was not checked, because it needs more values: "
	passValues  = "Pass the values with --values, or list them under charts in .klint.yaml."
)

func (r *release) misfit(failure *render.Failure) finding.Finding {
	at := r.start()
	for steps := failure.ValuesPath; len(steps) > 0; steps = steps[:len(steps)-1] {
		if node, _ := r.lookUp(nil, steps); node != nil {
			at = node.KeySpan()
			at.Origin = &source.Origin{File: at.File(), Privacy: source.Private}
			break
		}
	}
	what := "values.schema.json says that " + strings.Join(append([]string{".Values"}, failure.ValuesPath...), ".") + " " + failure.Message
	if r.Whole && !r.hasPlaceholders() {
		return build.Failure(at, "the chart refuses these values: "+what, "Correct the value, or the schema.")
	}
	return build.Undecided(at, "the chart was not checked, because it needs other values: "+what, passValues)
}

// unloadable is a failure before any template ran, most often a file that does not parse.
func (r *release) unloadable(message string) finding.Finding {
	var files []string
	for inside, name := range r.chart.files {
		if base := path.Base(inside); slices.Contains([]string{FileName, "values.yaml", "requirements.yaml"}, base) && strings.Contains(message, base) {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	var documents [][]parse.Document
	for _, name := range append(files, r.start().File()) {
		documents = append(documents, r.Documents(name))
	}
	for _, values := range r.Values {
		if values.File != "" {
			documents = append(documents, r.Documents(values.File))
		}
	}
	for _, file := range documents {
		if manifest.IsTemplate(file) {
			return build.Undecided(source.Start(file[0].Origin.File), "the chart was not checked, because this file is a template of another tool", "Check the files that the tool writes.")
		}
		for _, document := range file {
			if document.Root == nil {
				fault := document.Faults[len(document.Faults)-1]
				fault.Rule, fault.Target, fault.Message = finding.RenderFailed, certain, "Helm cannot read this file: "+fault.Message
				return fault
			}
		}
	}
	return r.refused(message)
}

func (r *release) refused(message string) finding.Finding {
	at := r.start()
	for key, node := range r.root(at.File()).Fields() {
		if !strings.Contains(message, "metadata."+key) && !strings.Contains(message, "Metadata."+key) {
			continue
		}
		if at = node.Span(); node.IsUnknown() || value.IsBlank(node.Text()) || key == "version" && !strings.ContainsAny(node.Text(), "0123456789") {
			return build.Undecided(at, "the chart cannot be checked until the placeholder here is filled in", "Check the chart after the step that fills it in.")
		}
	}
	return build.Failure(at, "Helm cannot load the chart: "+build.Clip(message), "Run `helm lint "+r.Dir+"` for more.")
}

func (r *release) hasPlaceholders() (found bool) {
	for _, root := range r.overrides() {
		root.Walk(func(node *value.Node) bool {
			found = found || node.IsUnknown() && !strings.Contains(node.Text(), "{{")
			return !found
		})
	}
	return found
}
