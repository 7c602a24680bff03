// Package render runs Kustomize and Helm on files that it is handed, in this process or in a pool of
// children. A job holds all that it may read, so a render never touches the disk.
package render

import (
	"context"
	"fmt"
)

// Job is one build of a kustomization, or of a chart if Release is set.
type Job struct {
	// Files maps slash-separated paths to content. A chart's paths are relative to the chart.
	Files map[string]string
	// Dir is the folder of the kustomization.
	Dir     string
	Release *Release
}

// Release says how a chart is installed.
type Release struct {
	Name, Namespace string
	KubeVersion     string
	APIVersions     []string
	// Values are the texts of values files. Later ones win, and Parameters win over all.
	Values     []string
	Parameters []Parameter
	// SkipSchema leaves values.schema.json unread.
	SkipSchema bool
	// TemplateOnly means that no cluster is asked, so the chart's own CRDs are not among its APIs.
	TemplateOnly bool
	// Schemas holds the documents that values schemas refer to, by their address.
	Schemas map[string]string
	// AnyVersion names the dependencies that count whichever version is asked for.
	AnyVersion []string
	// IsSurvey marks a render that only looks for faults. Its checksums may be wrong, and it gives up after a few failures.
	IsSurvey bool
}

// Parameter is Helm's --set, or --set-string.
type Parameter struct {
	Assignment string
	AsString   bool
}

// Result holds either outputs or a failure.
type Result struct {
	Outputs []Output
	Failure *Failure
	// LeftOut says why some of a chart's templates gave no output. The others were rendered without them.
	LeftOut []*Failure
}

// Output is one object of a kustomization, as JSON, or the text of one file of a chart.
type Output struct {
	// Source is the object's SourceKey, or the job's file that gave the text. It is empty for a
	// generated object, and for a file inside an archive.
	Source string
	Text   string
	// Template is the template's own text, if that lies in an archive.
	Template string
	// Lines gives, for each line of a template's text, the template's line that wrote it, or 0.
	Lines []int32
	// Verbatim marks a file under crds/, which is no template.
	Verbatim bool
	// Subchart leads from the chart's values to those of the subchart that gave the text.
	Subchart []string
}

// Cause sorts failures by what they prove.
type Cause uint8

const (
	// Refused is any error of the tool that no other cause names.
	Refused Cause = iota
	// Aborted means that the render passed a limit, or crashed.
	Aborted
	// Demanded is a chart's own required or fail.
	Demanded
	// Schema means that the values do not fit values.schema.json.
	Schema
)

// Failure is why a job gave no output. Its message is the tool's own, and may quote the input.
type Failure struct {
	Cause   Cause
	Message string
	// Source and Subchart are as in Output, and Line is a line of that template.
	Source   string
	Subchart []string
	Line     int
	// Outermost is the job's file whose execution led there, and which gave no output. OutermostLine is where.
	Outermost     string
	OutermostLine int
	// Expression is the one that failed, such as .Values.image.tag, where the engine tells.
	Expression string
	// Unparsed means that the template's syntax is wrong, whatever the values.
	Unparsed bool
	// ValuesPath leads to the value that does not fit the schema.
	ValuesPath []string
	// RefusedKey is the first key below ValuesPath that the schema does not allow, if that is the failure.
	RefusedKey string
	// Required means that the schema asks for a value that is not set.
	Required bool
}

// Renderer runs a job. It may be called from many goroutines at once.
type Renderer func(context.Context, *Job) Result

// InProcess is the Renderer of library callers. Go can neither stop nor cap a goroutine, so it has no limits.
func InProcess(ctx context.Context, job *Job) (result Result) {
	defer func() {
		if cause := recover(); cause != nil {
			result = aborted(fmt.Sprintf("crashes its renderer (%T)", cause))
		}
	}()
	if job.Release != nil {
		return renderChart(ctx, job)
	}
	return buildKustomization(job)
}

func refused(err error) Result { return Result{Failure: &Failure{Message: err.Error()}} }

// aborted takes the end of a sentence that starts with the build's name.
func aborted(what string) Result { return Result{Failure: &Failure{Cause: Aborted, Message: what}} }
