package render

import (
	"bytes"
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
	files     map[*common.File]bool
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
	if failure := checkSchemas(in.chart, values["Values"], nil); failure != nil {
		return Result{Failure: failure}
	}

	// A template that includes a whole file would see the marks in it, so such a chart's text
	// comes from a render without them.
	var plain map[string]string
	if in.includesFiles() {
		if plain, err = in.execute(ctx, values); err != nil {
			return in.failure(err)
		}
		if values, err = in.values(); err != nil {
			return refused(err)
		}
	}
	for file := range in.files {
		file.Data = markLines(file.Name, file.Data)
	}
	marked, err := in.execute(ctx, values)
	if err != nil && plain == nil {
		return in.failure(err)
	}
	return Result{Outputs: in.outputs(marked, plain)}
}

func install(job *Job) (*installation, error) {
	in := &installation{release: job.Release, sources: map[*byte]string{}, templates: map[string]Output{}, files: map[*common.File]bool{}}
	var files []*archive.BufferedFile
	for _, name := range slices.Sorted(maps.Keys(job.Files)) {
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
	if in.given, err = mergeValues(job.Release); err != nil {
		return nil, err
	}
	if err := chartutil.ProcessDependencies(in.chart, in.given); err != nil {
		return nil, err
	}
	in.index(in.chart, nil)
	return in, nil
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
	for _, file := range current.Templates {
		in.files[file] = true
		in.templates[path.Join(current.ChartFullPath(), file.Name)] = Output{Source: in.source(file), Subchart: subchart}
	}
	for _, file := range current.Files {
		if strings.HasPrefix(file.Name, "crds/") && slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(file.Name))) {
			in.templates[path.Join(current.ChartFullPath(), file.Name)] = Output{Source: in.source(file), Subchart: subchart, Text: string(file.Data), Verbatim: true}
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

func (in *installation) includesFiles() bool {
	for file := range in.files {
		if bytes.Contains(file.Data, []byte(".BasePath")) || bytes.Contains(file.Data, []byte(`/templates/`)) {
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
	capabilities.KubeVersion, capabilities.APIVersions = *version, in.release.APIVersions
	options := common.ReleaseOptions{Name: in.release.Name, Namespace: in.release.Namespace, Revision: 1, IsInstall: true}
	// Helm's own check of the schema would fetch what it refers to.
	const skipSchema = true
	return util.ToRenderValuesWithSchemaValidation(in.chart, in.given, options, capabilities, skipSchema)
}

func (in *installation) execute(ctx context.Context, values common.Values) (map[string]string, error) {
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

var templatePosition = lazy.Regexp(`(?m)(?:^|[( ])([^\s()":]+):(\d+)(?::\d+)?\)?:?`)

// failure finds the innermost template that the engine's message names, and what it says of it.
func (in *installation) failure(err error) Result {
	message, _ := readMarks(err.Error())
	failure := &Failure{Message: message, Unparsed: strings.HasPrefix(message, "parse error ")}
	if strings.HasPrefix(message, "execution error at (") {
		failure.Cause = Demanded
	}
	for _, match := range templatePosition().FindAllStringSubmatchIndex(message, -1) {
		if template, known := in.templates[message[match[2]:match[3]]]; known {
			failure.Source, failure.Subchart, failure.Message = template.Source, template.Subchart, message[match[1]:]
			failure.Line, _ = strconv.Atoi(message[match[4]:match[5]])
		}
	}
	return Result{Failure: failure}
}
