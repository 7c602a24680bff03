// Package helm renders charts offline, and leads each value of the output back to the line of the
// template, or of the values, that set it.
package helm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// FileName makes a folder a chart.
const FileName = "Chart.yaml"

// maxChartBytes is Helm's own limit.
const maxChartBytes = 100 << 20

// Reader lists each chart once, however often it is installed. It is safe for concurrent use.
type Reader struct {
	*build.Workspace
	charts     build.Memo[*chart]
	templates  build.Memo[*parsedTemplate]
	splitFiles build.Memo[splitFile]
	crdFiles   build.Memo[manifest.Content]
	// searchedFiles holds the templates, as they are searched for secrets.
	searchedFiles build.Memo[*secret.Text]
	// schemaReferences is kept by a schema's file and address.
	schemaReferences build.Memo[[]string]
}

// NewReader reads from the workspace.
func NewReader(workspace *build.Workspace) *Reader { return &Reader{Workspace: workspace} }

// Inherit takes over the charts of another tree's reader that the edits leave alone.
func (r *Reader) Inherit(other *Reader, edits build.Edits) {
	r.charts.Inherit(&other.charts, func(dir string, c *chart) bool { return !c.reachesOut && !edits.Touch(dir) })
}

// Install is one way to install a chart.
type Install struct {
	// Name is the unit's, and Dir the chart's folder.
	Name, Dir string
	// Release and Namespace may be empty.
	Release, Namespace string
	// Values override the chart's own, and later ones win.
	Values     []Values
	Parameters []Parameter
	// Whole means that these are all the values that the chart will get, so one that it demands is an error.
	Whole bool
	// KubeVersion is the version that the deployer states for .Capabilities, if any.
	KubeVersion string
	// APIVersions are served beside the built-in ones.
	APIVersions []string
	// SkipSchema means that the values are not held to values.schema.json.
	SkipSchema bool
	// WithoutDefaults leaves out the chart's values.yaml, which Values then replace, as Flux's valuesFiles do.
	WithoutDefaults bool
	// TemplateOnly means that `helm template` renders it with no cluster, so its own CRDs are not among the APIs.
	TemplateOnly bool
	// SkipCRDs leaves out the files of crds/.
	SkipCRDs bool
	Role     Role
}

// Values is a file of the tree, or else text that stands elsewhere.
type Values struct {
	File string
	Text string
	// Root is Text as parsed, with its positions.
	Root *value.Node
}

// Has reports whether the folder is a chart.
func (r *Reader) Has(dir string) bool {
	_, info, err := r.Find(dir, FileName)
	return err == nil && !info.IsDir()
}

// Installable returns the charts that stand alone: no library, and no part of another.
func (r *Reader) Installable(dirs []string) []string {
	isDependency := map[string]bool{}
	for _, dir := range dirs {
		for _, file := range []string{FileName, "requirements.yaml"} {
			name, _, err := r.Find(dir, file)
			if err != nil {
				continue
			}
			if text, _ := r.Text(name); strings.Contains(text, "file://") {
				for _, dependency := range r.chart(dir).localDependencies {
					isDependency[dependency] = true
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(dirs), func(dir string) bool {
		name, _, err := r.Find(dir, FileName)
		if err != nil || isDependency[dir] {
			return true
		}
		text, _ := r.Text(name)
		return strings.Contains(source.Decode(text), "library") && r.root(name).Get("type").Str() == "library"
	})
}

// Plan lists the chart's files, and renders nothing yet.
func (r *Reader) Plan(install Install) *build.Plan {
	c := r.chart(install.Dir)
	if install.WithoutDefaults {
		c = c.withoutDefaults()
	}
	plan := &build.Plan{Name: install.Name, Dir: install.Dir, Format: object.Helm, Provisional: !install.Whole}
	plan.IsTest = install.Role != Installed && path.Dir(install.Values[0].File) != install.Dir
	for inside, name := range c.files {
		if r.isPart(c, inside) {
			plan.Files = append(plan.Files, name)
		}
	}
	plan.Files = append(plan.Files, c.otherFiles...)
	for _, values := range install.Values {
		if values.File != "" {
			plan.Files = append(plan.Files, values.File)
		}
	}
	slices.Sort(plan.Files)
	plan.Files = slices.Compact(plan.Files)
	plan.Fill = func(ctx context.Context, unit *object.Unit) {
		installed := r.newRelease(install, c)
		installed.second = unit.Guesses.Second
		installed.APIVersions = slices.Concat(install.APIVersions, r.ServedTo(plan.Files))
		unit.Fetched = append(unit.Fetched, c.fetched...)
		unit.Guesses.Used |= installed.guesses()
		if install.Release == "" {
			unit.Guesses.OwnName = installed.ownName()
		}
		unit.SecretSources = append(unit.SecretSources, installed.collectSecrets)
		installed.fill(ctx, unit)
		unit.Releases = append(unit.Releases, installed.describe(slices.ContainsFunc(unit.Faults, isSevereFailure)))
		if install.Role != Installed {
			unit.Refiners = append(unit.Refiners, install.Role.weigh)
		}
	}
	return plan
}

func isSevereFailure(fault finding.Finding) bool {
	return fault.Rule == finding.RenderFailed && fault.Severity > finding.Note
}

// IsExtraValuesFile reports whether a path from a chart's folder is a values file that Helm reads only if it is named.
func IsExtraValuesFile(inside string) bool {
	extension := path.Ext(inside)
	top, _, _ := strings.Cut(inside, "/")
	return (extension == ".yaml" || extension == ".yml") && inside != "values.yaml" && (top == "ci" || strings.Contains(top, "values"))
}

// release is one render of a chart.
type release struct {
	*Reader
	Install
	chart *chart
	// second holds the guesses for which it takes the second one.
	second object.Guess
	// demandsValues is true once the chart has openly asked for a value that the installer is still to give.
	demandsValues bool
	// isTrial marks a render with made-up values.
	isTrial bool
	// trace is made on first use.
	trace func() *trace
	// parameterValues has the last parameter first. Each value that is placed looks them up.
	parameterValues func() []*value.Node
}

func (r *Reader) newRelease(install Install, c *chart) *release {
	parameterValues := sync.OnceValue(func() (roots []*value.Node) {
		for _, parameter := range slices.Backward(install.Parameters) {
			roots = append(roots, parameter.asValues())
		}
		return roots
	})
	return &release{Reader: r, Install: install, chart: c, parameterValues: parameterValues}
}

func (r *release) start() source.Span {
	return source.Start(cmp.Or(r.chart.files[FileName], path.Join(r.Dir, FileName)))
}

func (r *release) fill(ctx context.Context, unit *object.Unit) {
	unit.Faults, unit.PossibleCreators = slices.Clone(r.chart.notes), slices.Clone(r.chart.creators)
	unit.Faults = slices.Concat(unit.Faults, r.chart.faults, r.checkKubeVersion())
	if !r.SkipSchema {
		unit.Faults = append(unit.Faults, r.chart.schemaNotes...)
	}
	job, ok := r.job(unit)
	if !ok {
		return
	}
	result := r.Render(ctx, job)
	charts := chartsOf(result)
	r.trace = sync.OnceValue(func() *trace { return r.newTrace(charts) })
	unit.Refiners = append(unit.Refiners, r.refine, r.seek)
	objects, faults := r.readResult(result, unit)
	for i := range faults {
		// What a layer lacks must not hide the templates that did render.
		r.Role.weigh(&faults[i])
	}
	unit.Faults = append(unit.Faults, faults...)
	if slices.ContainsFunc(faults, build.IsFailure) {
		return
	}
	guessed := r.guessesNamespace()
	for _, o := range objects {
		o.SetNamespace(r.namespace(), guessed)
		// Templates write .Release.Namespace out, which is no more than the guess.
		o.NamespaceGuessed = guessed && o.Namespace == r.namespace()
	}
	objects, faults = applyHooks(objects)
	unit.Faults = append(unit.Faults, faults...)
	unit.Add(objects...)
}

// chartsOf names one template of the top chart, and of each subchart in a folder that took part in a render.
func chartsOf(result render.Result) []render.Output {
	charts := []render.Output{{Source: "templates/"}}
	add := func(template string, subchart []string) {
		isKnown := func(chart render.Output) bool { return slices.Equal(chart.Subchart, subchart) }
		if strings.Contains(template, "/templates/") && !slices.ContainsFunc(charts, isKnown) {
			charts = append(charts, render.Output{Source: template, Subchart: subchart})
		}
	}
	for _, output := range result.Outputs {
		add(output.Source, output.Subchart)
	}
	for _, failure := range result.LeftOut {
		add(failure.Source, failure.Subchart)
	}
	return charts
}

// readResult takes the objects of the templates that rendered. The others become faults, and what they make is unknown.
func (r *release) readResult(result render.Result, unit *object.Unit) (objects []*object.Object, faults []finding.Finding) {
	failures := result.LeftOut
	if result.Failure != nil {
		failures = append(slices.Clip(failures), result.Failure)
	}
	r.demandsValues = !r.Whole && slices.ContainsFunc(failures, r.isDemand)
	for _, failure := range failures {
		faults = append(faults, r.explain(failure)...)
		if failure.Line > 0 {
			r.leaveUnread(unit, failure.Outermost)
		}
	}
	inPart := len(failures) > 0
	created := map[object.Key]bool{}
	for _, output := range result.Outputs {
		if output.Verbatim && r.SkipCRDs {
			continue
		}
		read, ofOutput, broken := r.read(output)
		if output.Verbatim {
			read = notYetCreated(read, created)
		}
		objects = append(objects, read...)
		faults = append(faults, ofOutput...)
		if broken {
			inPart = true
			r.leaveUnread(unit, output.Source)
		}
	}
	if inPart {
		unit.PossibleCreators = append(
			unit.PossibleCreators,
			object.PossibleCreator{What: "a template that could not be rendered", At: r.start(), Partial: true},
		)
	}
	return objects, firstOfEachCause(faults)
}

// leaveUnread records a template that gave no objects. The text of one in an archive is not at hand.
func (r *release) leaveUnread(unit *object.Unit, template string) {
	unread := object.Unread{File: r.start().File()}
	if name := r.chart.files[template]; name != "" {
		text, _ := r.Text(name)
		unread = object.Unread{File: name, Text: source.Decode(text)}
	}
	unit.Unread = append(unit.Unread, unread)
}

// notYetCreated drops the objects of crds/ that an earlier file has created, as Helm skips those.
func notYetCreated(objects []*object.Object, created map[object.Key]bool) []*object.Object {
	return slices.DeleteFunc(objects, func(o *object.Object) bool {
		exists := created[o.Key()]
		created[o.Key()] = true
		return exists
	})
}

// firstOfEachCause keeps one failure of those that several templates meet, such as that of a helper.
// It keeps one note, as the help of each is the same.
func firstOfEachCause(faults []finding.Finding) []finding.Finding {
	seen := map[string]bool{}
	return slices.DeleteFunc(faults, func(fault finding.Finding) bool {
		if fault.Rule != finding.RenderFailed {
			return false
		}
		cause := fault.Message
		if fault.Severity == finding.Note && !fault.Suspect {
			cause = fault.Help
		}
		repeated := seen[cause]
		seen[cause] = true
		return repeated
	})
}

func (r *release) job(unit *object.Unit) (*render.Job, bool) {
	options := render.Release{
		Name: r.name(), Namespace: r.namespace(),
		KubeVersion: "v" + r.kubeVersion().String(), APIVersions: slices.Concat(apiVersionsOf(r.target()), r.APIVersions),
		SkipSchema: r.SkipSchema, TemplateOnly: r.TemplateOnly,
		AnyVersion: r.chart.anyVersion, Schemas: r.chart.schemaTexts(r.Workspace),
	}
	for _, parameter := range r.Parameters {
		options.Parameters = append(options.Parameters, parameter.assignment())
	}
	job := &render.Job{Release: &options, Files: map[string]string{}}
	size := 0
	read := func(name string) (string, bool) {
		text, err := r.Text(name)
		if size += len(text); err != nil {
			unit.Faults = append(unit.Faults, build.Unreadable("chart", name, err))
		} else if size > maxChartBytes || r.chart.folders > maxFolders {
			unit.Faults = append(
				unit.Faults,
				build.Undecided(
					r.start(),
					fmt.Sprintf("the chart has more than %s or %d folders, so it was not checked", source.Size(maxChartBytes), maxFolders),
					"List what it does not need in .helmignore.",
				),
			)
		}
		return text, err == nil && size <= maxChartBytes && r.chart.folders <= maxFolders
	}
	for _, inside := range slices.Sorted(maps.Keys(r.chart.files)) {
		text, ok := read(r.chart.files[inside])
		if !ok {
			return nil, false
		}
		// Helm's loader drops the mark, and decodes nothing.
		job.Files[inside] = strings.TrimPrefix(text, source.ByteOrderMark)
	}
	for _, values := range r.Values {
		text, ok := values.Text, true
		if values.File != "" {
			text, ok = read(values.File)
		}
		if !ok {
			return nil, false
		}
		if !build.IsText(text) {
			unit.Faults = append(
				unit.Faults,
				build.Undecided(
					r.start(),
					"the chart was not checked, because one of its values files is encrypted",
					"Decrypt the file, and pass it with --values.",
				),
			)
			return nil, false
		}
		options.Values = append(options.Values, text)
	}
	return job, true
}
