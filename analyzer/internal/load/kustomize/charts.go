package kustomize

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/konfig"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Kustomize inflates helmCharts by running Helm. klint renders them itself, and hands Kustomize the objects as
// a resource file. The behaviour is that of Kustomize's api/internal/builtins/HelmChartInflationGenerator.go.

// chart is an entry of helmCharts.
type chart struct {
	name *value.Node
	spec types.HelmChart
	// install has no folder if the chart is not rendered.
	install helm.Install
	// outputFile is where Kustomize finds its objects. No tree has that file.
	outputFile string
}

func (r *Reader) findCharts(l *layer) {
	home := types.HelmDefaultHome
	if l.spec.HelmGlobals != nil {
		home = cmp.Or(l.spec.HelmGlobals.ChartHome, home)
	}
	// Kustomize has put the entries of the older field after those of the newer.
	entries := slices.Collect(field(l.root, "helmCharts").Items())
	entries = slices.AppendSeq(entries, field(l.root, "helmChartInflationGenerator").Items())
	notes := len(l.notes)
	for i, spec := range l.spec.HelmCharts[:min(len(entries), len(l.spec.HelmCharts))] {
		r.addChart(l, home, spec, entries[i])
	}
	l.absentResources += len(l.notes) - notes
	for _, c := range l.charts {
		if c.install.Dir == "" {
			l.notes = append(l.notes, r.helm.CheckWithoutChart(c.install.Values)...)
		}
	}
	l.spec.HelmCharts = nil
	l.spec.HelmGlobals = nil
}

func (r *Reader) addChart(l *layer, home string, spec types.HelmChart, entry *value.Node) {
	added := &chart{name: cmp.Or(field(entry, "name"), field(entry, "chartName"), entry), spec: spec}
	if spec.Name == "" {
		l.fail(l.spanOf(entry), "this chart has no name, so the build fails", "Give it the name of the chart.")
		return
	}
	l.charts = append(l.charts, added)
	dir := r.chartFolder(l, home, added)
	values, complete := r.chartValues(l, dir, spec, entry)
	if dir == "" || !complete {
		added.install.Values = values
		return
	}
	added.install = helm.Install{
		Name: dir, Dir: dir, Release: spec.ReleaseName, Values: values, Whole: true,
		KubeVersion: spec.KubeVersion, APIVersions: spec.ApiVersions, TemplateOnly: true, SkipCRDs: !spec.IncludeCRDs,
	}
	if spec.ReleaseName == "" && spec.NameTemplate == "" {
		// This is no guess, but what `helm template` calls the release.
		added.install.Release = object.DefaultRelease
	}
	added.outputFile = path.Join(l.dir, fmt.Sprintf("klint-chart-%d.yaml", len(l.charts)))
	l.files = append(l.files, r.helm.Plan(added.install).Files...)
	l.spec.Resources = append(l.spec.Resources, l.relative(added.outputFile))
}

// chartFolder finds a chart in the tree. Where it returns no folder, it has recorded why.
func (r *Reader) chartFolder(l *layer, home string, c *chart) string {
	written := path.Join(home, c.spec.Name)
	if c.spec.Repo != "" && c.spec.Version != "" {
		written = path.Join(home, c.spec.Name+"-"+c.spec.Version, c.spec.Name)
	}
	metadata := path.Join(written, helm.FileName)
	if _, _, err := r.Find(l.dir, metadata); err != nil && c.spec.Repo != "" {
		l.absent = append(l.absent, path.Join(l.dir, metadata))
		return r.remoteChartFolder(l, c)
	}
	if name, _ := r.locate(l, metadata, c.name); name == "" {
		return ""
	}
	dir, _, _ := r.Find(l.dir, written)
	return dir
}

// notRendered names the chart as its object, so that it counts as a build of its own.
func (c *chart) notRendered(l *layer, why string) finding.Finding {
	note := build.Undecided(l.spanOf(c.name), fmt.Sprintf("%sthe chart %q, %s", checkedWithout, c.name, why),
		"To check all of it, pipe the output of `kustomize build --enable-helm` to `klint check -`.")
	note.Object = "HelmChart/" + cmp.Or(c.spec.ReleaseName, c.spec.Name)
	return note
}

// chartValues lists an entry's values, the one that wins last. It reports whether all of them are at hand.
func (r *Reader) chartValues(l *layer, dir string, spec types.HelmChart, entry *value.Node) ([]helm.Values, bool) {
	var values []helm.Values
	complete := true
	addFile := func(written string, node *value.Node) {
		name := r.dataFile(l, written, cmp.Or(node, entry))
		values = append(values, helm.Values{File: name})
		complete = complete && name != ""
	}
	if spec.ValuesFile != "" {
		addFile(spec.ValuesFile, cmp.Or(field(entry, "valuesFile"), field(entry, "values")))
	}
	if root := cmp.Or(field(entry, "valuesInline"), field(entry, "valuesLocal")); root.Len() > 0 {
		inline := helm.Values{Text: build.JSON(root), Root: root}
		switch spec.ValuesMerge {
		case "", "override":
			values = append(values, inline)
		case "replace":
			values = []helm.Values{inline}
		case "merge":
			// The file wins, and the chart's own stands in for one that is not named.
			if defaults, _, err := r.Find(dir, "values.yaml"); err == nil && len(values) == 0 {
				values = append(values, helm.Values{File: defaults})
			}
			values = slices.Insert(values, 0, inline)
		default:
			l.fail(l.spanOf(field(entry, "valuesMerge")), "Kustomize knows no such way to merge values, so the build fails",
				"Use override, merge or replace.")
		}
	}
	for i, written := range spec.AdditionalValuesFiles {
		addFile(written, field(entry, "additionalValuesFiles").Index(i))
	}
	return values, complete
}

// inflate renders the charts of a layer into the job. What they show goes to found, and to the unit that is built.
func (v *overlay) inflate(ctx context.Context, job *render.Job, unit *object.Unit, found, l *layer) {
	if len(l.charts) == 0 {
		return
	}
	ways := v.waysTo(l)
	for _, c := range l.charts {
		var namespaces []string
		for _, way := range ways {
			namespaces = append(namespaces, cmp.Or(c.spec.Namespace, way.innermost))
		}
		slices.Sort(namespaces)
		namespaces = slices.Compact(namespaces)
		switch {
		case c.install.Dir == "":
			found.creators = append(found.creators, c.creators(l, ways)...)
		case len(namespaces) != 1:
			job.Files[c.outputFile] = ""
			found.notes = append(found.notes, c.notRendered(l, "which this build installs in several namespaces"))
			found.creators = append(found.creators, c.creators(l, ways)...)
			found.absentResources++
		default:
			v.inflated[c] = v.renderChart(ctx, unit, found, c, namespaces[0])
			job.Files[c.outputFile] = c.asResources(v.inflated[c])
		}
	}
}

func (v *overlay) renderChart(ctx context.Context, unit *object.Unit, found *layer, c *chart, namespace string) []*object.Object {
	install := c.install
	install.Namespace = cmp.Or(namespace, v.Settings.DefaultNamespace())
	release := &object.Unit{Guesses: object.Guesses{Second: unit.Guesses.Second}}
	v.helm.Plan(install).Fill(ctx, release)
	unit.Guesses.Used |= release.Guesses.Used
	unit.SecretSources = append(unit.SecretSources, release.SecretSources...)
	unit.Fetched = append(unit.Fetched, release.Fetched...)
	unit.Unread = append(unit.Unread, release.Unread...)
	unit.Refiners = append(unit.Refiners, release.Refiners...)
	unit.Releases = append(unit.Releases, release.Releases...)
	found.creators = append(found.creators, release.PossibleCreators...)
	if len(release.Objects) == 0 && slices.ContainsFunc(release.Faults, build.IsFailure) {
		found.faults = append(found.faults, release.Faults...)
		return nil
	}
	found.notes = append(found.notes, release.Faults...)
	for _, note := range release.Faults {
		if isLeftOut(note) {
			found.absentResources++
		}
	}
	return slices.DeleteFunc(release.Objects, func(o *object.Object) bool {
		events := o.HookEvents()
		isTest := slices.Contains(events, "test") || slices.Contains(events, "test-success")
		return c.spec.SkipHooks && len(events) > 0 || c.spec.SkipTests && isTest
	})
}

// asResources writes the objects with their tags, and with the mark by which Kustomize leaves their namespace alone.
func (c *chart) asResources(objects []*object.Object) string {
	text := func(key, content string) value.Node {
		return value.Field(key, source.Span{}, value.NewScalar(value.String, content, source.Span{}))
	}
	var documents []string
	for i, o := range objects {
		root := o.Root.With(text(render.SourceKey, sourceTag(c.outputFile, i)))
		if metadata := o.Get("metadata"); metadata.Kind() == value.Map {
			annotations := metadata.Get("annotations")
			if annotations.Kind() != value.Map {
				annotations = new(value.Field("annotations", source.Span{}, value.NewMap(nil, source.Span{})))
			}
			root = root.With(*metadata.With(*annotations.With(text(konfig.HelmGeneratedAnnotation, "true"))))
		}
		documents = append(documents, build.JSON(root))
	}
	return "---\n" + strings.Join(documents, "\n---\n")
}

// creators stand for a chart that is not rendered. Before version 5.8, Kustomize moved its objects with all the others.
func (c *chart) creators(l *layer, ways []way) (creators []object.PossibleCreator) {
	for _, way := range ways {
		own := cmp.Or(c.spec.Namespace, way.innermost)
		for _, namespace := range []string{own, cmp.Or(way.outermost, own)} {
			if value.HasPlaceholder(namespace) {
				namespace = ""
			}
			creator := object.PossibleCreator{
				Packaged:  true,
				Namespace: namespace,
				What:      fmt.Sprintf("the chart %q of %s", c.name, cmp.Or(l.file, l.dir)),
				At:        l.spanOf(c.name),
			}
			if !slices.Contains(creators, creator) {
				creators = append(creators, creator)
			}
		}
	}
	return creators
}

// way holds the first and the last namespace that the kustomizations from the top down to a layer state.
type way struct{ outermost, innermost string }

// waysTo lists the distinct ways by which the build comes to a layer.
func (v *overlay) waysTo(target *layer) (ways []way) {
	type step struct {
		layer *layer
		way
	}
	seen := map[step]bool{}
	var visit func(l *layer, above way)
	visit = func(l *layer, above way) {
		if l == nil {
			return
		}
		here := way{cmp.Or(above.outermost, l.spec.Namespace), cmp.Or(l.spec.Namespace, above.innermost)}
		if seen[step{l, here}] {
			return
		}
		seen[step{l, here}] = true
		if l == target {
			ways = append(ways, here)
		}
		for _, dir := range l.childDirs() {
			visit(v.layer(dir), here)
		}
	}
	visit(v.top, way{})
	return ways
}
