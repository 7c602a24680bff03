package render

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
	chartutil "helm.sh/helm/v4/pkg/chart/v2/util"
	"helm.sh/helm/v4/pkg/engine"
	"helm.sh/helm/v4/pkg/strvals"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

// installation is a loaded chart with the values that it is given.
type installation struct {
	chart   *chart.Chart
	release *Release
	given   map[string]any
	// sources names the job's files by their first byte, since Helm renames them but keeps their content.
	sources map[*byte]string
	// templates holds those of the chart and its enabled subcharts, by the engine's names for them.
	templates map[string]Output
	// files gives the engine's name for each template.
	files map[*common.File]string
	// apiVersions are what .Capabilities says that the cluster serves.
	apiVersions []string
}

func renderChart(ctx context.Context, job *Job) Result {
	in, err := install(job)
	if err != nil {
		return refused(err)
	}
	values, err := in.values()
	if err != nil {
		return refused(err)
	}
	var result Result
	if failure := in.checkSchemas(in.chart, values["Values"], nil); failure != nil && !job.Release.SkipSchema {
		result.LeftOut = append(result.LeftOut, failure)
	}

	// A template that includes a whole file would see the marks in it, so such a chart's text
	// comes from a render without them.
	var plain map[string]string
	if in.includesFiles() {
		if plain = in.executeWhatWorks(ctx, &result); result.Failure != nil {
			return result
		}
	}
	for file := range in.files {
		file.Data = markLines(file.Name, file.Data)
	}
	var marked map[string]string
	if plain == nil {
		marked = in.executeWhatWorks(ctx, &result)
	} else {
		marked, _ = in.execute(ctx)
	}
	result.Outputs = in.outputs(marked, plain)
	return result
}

var fileInclusion = lazy.Regexp(`(\.BasePath|/templates/).*`)

// includesFiles reports whether a template may work on the text of another.
func (in *installation) includesFiles() bool {
	if !in.release.IsSurvey {
		return in.mentions(".BasePath") || in.mentions("/templates/")
	}
	for file := range in.files {
		if !bytes.Contains(file.Data, []byte("BasePath")) {
			continue
		}
		for _, line := range fileInclusion().FindAll(file.Data, -1) {
			if !bytes.Contains(line, []byte("sha256sum")) {
				return true
			}
		}
	}
	return false
}

// These bound the renders of one job, since the engine stops at the first template that fails.
const (
	maxLeftOut         = 100
	maxLeftOutOfSurvey = 10
)

// executeWhatWorks leaves out each template that fails, so that it hides nothing of the others.
func (in *installation) executeWhatWorks(ctx context.Context, result *Result) map[string]string {
	for {
		rendered, err := in.execute(ctx)
		if err == nil {
			return rendered
		}
		failure, outermost := in.failure(err)
		isAtLimit := len(result.LeftOut) == maxLeftOut || in.release.IsSurvey && len(result.LeftOut) == maxLeftOutOfSurvey
		if failure.Unparsed || outermost == nil || isAtLimit {
			result.Failure = failure
			return nil
		}
		result.LeftOut = append(result.LeftOut, failure)
		// The engine does not execute a file whose name starts so, but keeps what it defines.
		outermost.Name = path.Join(path.Dir(outermost.Name), "_"+path.Base(outermost.Name))
	}
}

func install(job *Job) (*installation, error) {
	in := &installation{release: job.Release, sources: map[*byte]string{}, templates: map[string]Output{}, files: map[*common.File]string{}}
	var files []*archive.BufferedFile
	defaults := defaultsOf(job.Files["values.yaml"])
	for _, name := range slices.Sorted(maps.Keys(job.Files)) {
		if name == "values.yaml" && defaults != nil {
			continue
		}
		data := []byte(job.Files[name])
		if len(data) > 0 {
			in.sources[&data[0]] = name
		}
		files = append(files, &archive.BufferedFile{Name: name, Data: data})
	}
	var err error
	if in.chart, err = loader.LoadFiles(files); err != nil {
		return nil, err
	}
	in.chart.Values = defaults
	if in.given, err = mergeValues(job.Release); err != nil {
		return nil, err
	}
	acceptAnyVersion(in.chart, job.Release.AnyVersion)
	if err := chartutil.ProcessDependencies(in.chart, in.given); err != nil {
		return nil, err
	}
	in.index(in.chart, nil)
	in.apiVersions = slices.Concat(job.Release.APIVersions, in.ownAPIs())
	return in, nil
}

// acceptAnyVersion is needed because Helm applies no alias or condition to a dependency of another version than it asks for.
func acceptAnyVersion(current *chart.Chart, names []string) {
	for _, dependency := range current.Dependencies() {
		for _, entry := range current.Metadata.Dependencies {
			if entry.Name == dependency.Name() && slices.Contains(names, entry.Name) {
				entry.Version = dependency.Metadata.Version
			}
		}
		acceptAnyVersion(dependency, names)
	}
}

func mergeValues(release *Release) (map[string]any, error) {
	merged := map[string]any{}
	for _, text := range release.Values {
		values, err := loader.LoadValues(strings.NewReader(text))
		if err != nil {
			return nil, err
		}
		merged = loader.MergeMaps(merged, values)
	}
	for _, parameter := range release.Parameters {
		set := strvals.ParseInto
		if parameter.AsString {
			set = strvals.ParseIntoString
		}
		if err := set(parameter.Assignment, merged); err != nil {
			return nil, err
		}
	}
	return merged, nil
}

func (in *installation) index(current *chart.Chart, subchart []string) {
	current.Templates = slices.Clone(current.Templates)
	for i, file := range current.Templates {
		// Aliases of one dependency share its templates, of which one alias may have to leave some out.
		own := *file
		current.Templates[i] = &own
		name := path.Join(current.ChartFullPath(), file.Name)
		in.files[&own] = name
		output := Output{Source: in.source(file), Subchart: subchart}
		if output.Source == "" {
			output.Template = string(file.Data)
		}
		in.templates[name] = output
	}
	for _, file := range current.Files {
		if strings.HasPrefix(file.Name, "crds/") && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file.Name))) {
			in.templates[path.Join(current.ChartFullPath(), file.Name)] = Output{
				Source:   in.source(file),
				Subchart: subchart,
				Text:     string(file.Data),
				Verbatim: true,
			}
		}
	}
	for _, dependency := range current.Dependencies() {
		in.index(dependency, append(slices.Clone(subchart), dependency.Name()))
	}
}

func (in *installation) source(file *common.File) string {
	if len(file.Data) == 0 {
		return ""
	}
	return in.sources[&file.Data[0]]
}

// mentions reports whether any template holds the text.
func (in *installation) mentions(text string) bool {
	for file := range in.files {
		if bytes.Contains(file.Data, []byte(text)) {
			return true
		}
	}
	return false
}

// values are made anew for each render, because templates can change them.
func (in *installation) values() (common.Values, error) {
	version, err := common.ParseKubeVersion(in.release.KubeVersion)
	if err != nil {
		return nil, err
	}
	capabilities := common.DefaultCapabilities.Copy()
	capabilities.KubeVersion, capabilities.APIVersions = *version, in.apiVersions
	options := common.ReleaseOptions{Name: in.release.Name, Namespace: in.release.Namespace, Revision: 1, IsInstall: true}
	// Helm's own check of the schema would fetch what it refers to.
	const skipSchema = true
	return util.ToRenderValuesWithSchemaValidation(in.chart, in.given, options, capabilities, skipSchema)
}

func (in *installation) execute(ctx context.Context) (map[string]string, error) {
	values, err := in.values()
	if err != nil {
		return nil, err
	}
	return engine.Engine{CustomTemplateFuncs: steadyFunctions()}.RenderWithContext(ctx, in.chart, values)
}

func (in *installation) outputs(marked, plain map[string]string) []Output {
	var outputs []Output
	for _, name := range slices.Sorted(maps.Keys(in.templates)) {
		output := in.templates[name]
		if !output.Verbatim {
			output.Text, output.Lines = readMarks(marked[name])
			if plain != nil {
				if strings.Count(plain[name], "\n") != strings.Count(output.Text, "\n") {
					output.Lines = nil
				}
				output.Text = plain[name]
			}
		}
		if strings.TrimSpace(output.Text) != "" && !strings.HasSuffix(name, "NOTES.txt") {
			outputs = append(outputs, output)
		}
	}
	return outputs
}

var (
	templatePosition = lazy.Regexp(`(?m)(?:^|[( ])([^\s()":]+):(\d+)(?::\d+)?\)?:?`)
	failedExpression = lazy.Regexp(`(?s)^.*executing "[^"]*" at <(.*?)>:`)
)

// failure finds the innermost template that the engine's message names, and what it says of it.
// It also returns the template whose execution led there, if that has not been left out yet.
func (in *installation) failure(err error) (failure *Failure, outermost *common.File) {
	message, _ := readMarks(err.Error())
	failure = &Failure{Message: message, Unparsed: strings.HasPrefix(message, "parse error ")}
	if strings.HasPrefix(message, "execution error at (") {
		failure.Cause = Demanded
	}
	if match := failedExpression().FindStringSubmatch(message); match != nil {
		failure.Expression = match[1]
	}
	first := ""
	for _, match := range templatePosition().FindAllStringSubmatchIndex(message, -1) {
		name := message[match[2]:match[3]]
		if template, known := in.templates[name]; known {
			first = cmp.Or(first, name)
			failure.Source, failure.Subchart, failure.Message = template.Source, template.Subchart, message[match[1]:]
			failure.Line, _ = strconv.Atoi(message[match[4]:match[5]])
			failure.OutermostLine = cmp.Or(failure.OutermostLine, failure.Line)
		}
	}
	failure.Outermost = in.templates[first].Source
	for file, name := range in.files {
		if name == first && !strings.HasPrefix(path.Base(file.Name), "_") {
			outermost = file
		}
	}
	return failure, outermost
}
