package helm

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm/explore"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// try renders the release with made-up values on top, and sorts the faults by what they could prove.
func (r *release) try(ctx context.Context, trial explore.Trial, judge func(*object.Unit) []finding.Finding) (faults []explore.Fault) {
	tried := r.forTrial(trial)
	unit := &object.Unit{Name: r.Name, Dir: r.Dir, Format: object.Helm, Built: true}
	job, ok := tried.job(unit)
	if !ok {
		return nil
	}
	job.Release.IsSurvey = trial.IsSurvey
	result := r.Render(ctx, job)
	tried.trace = sync.OnceValue(func() *trace { return tried.newTrace(chartsOf(result)) })
	for _, failure := range result.LeftOut {
		faults = append(faults, tried.classifyFailure(failure))
	}
	if result.Failure != nil {
		return append(faults, explore.Fault{Class: explore.Unrendered})
	}
	var findings []finding.Finding
	writers := map[*value.Node]string{}
	for _, output := range result.Outputs {
		isWanted := trial.Templates == nil || slices.Contains(trial.Templates, output.Source)
		// CRDs are large, and are the same in every branch.
		if !isWanted || output.Source == "" || strings.Contains(output.Text, "\nkind: "+kinds.CRD.Kind) {
			continue
		}
		objects, ofOutput, isBroken := tried.read(output)
		if isBroken {
			faults = append(faults, tried.classifyBroken(output, ofOutput)...)
			continue
		}
		findings = append(findings, ofOutput...)
		for _, found := range ofOutput {
			writers[found.Root] = output.Source
		}
		for _, o := range objects {
			writers[o.Root] = output.Source
			o.SetNamespace(tried.namespace(), false)
		}
		objects, _ = applyHooks(objects)
		unit.Add(objects...)
	}
	unit.Faults = findings
	for _, found := range judge(unit) {
		if fault, isEvidence := tried.classifyFinding(found, writers[found.Root]); isEvidence {
			if fault.Class == explore.AbsentPort {
				fault.IsExcused = func() bool { return tried.hasPortInOtherBranch(found, result.Outputs) }
			}
			faults = append(faults, fault)
		}
	}
	return faults
}

func (r *release) forTrial(trial explore.Trial) *release {
	tried := r.newRelease(r.Install, nil)
	tried.isTrial = true
	tried.Whole = false
	tried.SkipSchema = r.SkipSchema || trial.IsSurvey
	tried.APIVersions = slices.Concat(r.APIVersions, trial.APIs())
	values := trial.Values()
	tried.Values = append(slices.Clip(r.Values), Values{Text: build.JSON(values), Root: values})
	if trial.Second {
		tried.second = object.GuessedNames
	}
	outline := r.chart.outline()
	needed := map[string]bool{}
	for _, template := range trial.Templates {
		for file := range outline.Needs[template] {
			needed[file] = true
		}
	}
	runsAll := trial.Templates == nil || outline.SharesState
	tried.chart = r.chart.only(func(inside string) bool {
		switch {
		case strings.Contains("/"+inside, "/templates/"):
			return runsAll || needed[inside] || path.Base(inside)[0] == '_' || len(r.parsed(r.chart.files[inside]).trees) > 1
		case path.Base(inside) == "values.schema.json":
			return !tried.SkipSchema
		}
		return r.isPart(r.chart, inside) && !isCRDFile().MatchString(inside)
	})
	return tried
}

var isCRDFile = lazy.Regexp(`^(charts/[^/]+/)*crds/`)

func (r *release) classifyFailure(failure *render.Failure) explore.Fault {
	if failure.Cause == render.Schema {
		return explore.Fault{Class: explore.Refused}
	}
	t := r.template(render.Output{Source: failure.Source, Subchart: failure.Subchart})
	message := build.Clip(enginePath().ReplaceAllString(failure.Message, ""))
	fault := explore.Fault{
		Finding:  build.Failure(t.lineSpan(failure.Line), "the template fails in an optional branch: "+message, ""),
		Template: failure.Outermost, Line: failure.OutermostLine,
	}
	if failure.Source != failure.Outermost && r.isOwnTemplate(failure.Outermost) {
		call := r.template(render.Output{Source: failure.Outermost}).lineSpan(failure.OutermostLine)
		fault.Related = []source.Related{{Message: "the line that calls it", At: call}}
	}
	help, isNarrowed := narrowedDot(failure.Expression, message)
	switch {
	case failure.Cause != render.Refused || !r.isOwnTemplate(failure.Source) || strings.Contains(failure.Message, "tpl function"):
	case isNarrowed:
		fault.Class = explore.NarrowedDot
		fault.Help = help
		return fault
	case nilParent().MatchString(message):
		fault.Class = explore.NilPointer
		fault.Help = "Give the map a default in values.yaml, or guard the use with `with` or `if`."
	case absentHelper().MatchString(message) && !strings.Contains(message, "/templates/"):
		fault.Class = explore.AbsentHelper
		fault.Help = "Correct the helper's name, or define it."
	}
	fault.IsExcused = func() bool {
		line := t.failedAt(failure.Line, failure.Expression, message)
		return line.needsDependency() || line.gap() == fromCluster
	}
	return fault
}

func (r *release) classifyBroken(output render.Output, found []finding.Finding) (faults []explore.Fault) {
	t := r.template(output)
	for _, broken := range found {
		line := broken.At.Line
		fault := explore.Fault{Finding: broken, Template: output.Source, Line: line}
		if broken.Rule == finding.RenderFailed && r.isOwnTemplate(output.Source) {
			fault.Class = explore.BrokenYAML
			fault.Help = "Check the indentation and quoting of what is inserted."
		}
		fault.IsExcused = func() bool {
			return t.failedAt(line, "", "").needsDependency() || t.failedAt(line-1, "", "").needsDependency()
		}
		faults = append(faults, fault)
	}
	return faults
}

// dependsOnOthers is the wording of a refusal that holds only beside another field's value.
var dependsOnOthers = lazy.Regexp(`(?i)\b(when|unless|if|only (be|for|allowed|valid)|requires?|without|may not|must match|repeats)\b`)

// classifyFinding takes the template that wrote the finding's object.
func (r *release) classifyFinding(found finding.Finding, writer string) (fault explore.Fault, isEvidence bool) {
	if found.Severity == finding.Note || !r.isOwnTemplate(writer) || found.At.File() != r.chart.files[writer] {
		return fault, false
	}
	fault = explore.Fault{Finding: found, Template: writer, Line: found.At.Line}
	line := r.template(render.Output{Source: writer}).line(found.At.Line)
	node, _ := found.Root.Find(found.Path.Exact)
	switch found.Rule {
	case unknownField:
		fault.Class = explore.UnknownField
		// What a function writes stands at the key above it, which may have the same name.
		repeatsParent := strings.HasSuffix(found.Path.Exact, node.Key()+"."+node.Key())
		return fault, node.Key() != "" && strings.Contains(line, node.Key()+":") && !repeatsParent
	case finding.DuplicateKey:
		fault.Class = explore.DuplicateKey
		return fault, blockKey().MatchString(line)
	case "unknown-kind", "removed-api":
		fault.Class = explore.WrongVersion
		if found.Rule == "removed-api" && !r.isServedKind(found.Root.Get("kind").Text()) {
			// A chart keeps such a kind behind a switch for old clusters.
			fault.Severity = finding.Note
		}
		isMadeUp := strings.Contains(r.Values[len(r.Values)-1].Text, strconv.Quote(found.Root.Get("apiVersion").Text()))
		// The CRD of another chart may be of another release.
		isByOtherCRD := len(found.Related) > 0 && !tree.Within(found.Related[0].At.File(), r.Dir)
		return fault, len(pathsIn(line)) == 0 && !isMadeUp && !isByOtherCRD
	case invalidField:
		fault.Class = explore.WrongValue
		isWritten := node.IsSet() && (node.Len() > 0 || node.Text() != "") && !strings.Contains(node.Text(), source.SampleText)
		isOwnFault := found.Target == "" && !dependsOnOthers().MatchString(found.Message) && !hasGap().MatchString(node.Str())
		return fault, isWritten && isOwnFault
	}
	fault.Class = explore.AbsentPort
	return fault, strings.HasSuffix(found.Rule, "-port")
}

func (r *release) isServedKind(kind string) bool {
	return slices.ContainsFunc(r.target().Served(), func(api kinds.Served) bool { return api.Kind == kind })
}
