package helm

import (
	"context"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/digest"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/helm/explore"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// describe offers the checks that need more than the release's objects. One that has failed has only that finding.
func (r *release) describe(hasFailed bool) object.ChartRelease {
	described := object.ChartRelease{
		Name: r.Release, Chart: r.Dir, Given: r.givenDigest(), Excuses: r.newExcuser().excuses,
		CheckValues: func() []finding.Finding { return r.checkGiven(hasFailed) },
	}
	described.ValuesFiles = r.valuesFiles()
	if !hasFailed && !r.isFetched(r.start().File()) && r.Role == Installed {
		described.Source = &object.ChartSource{Rank: min(1, len(r.Values)+len(r.Parameters)), Digest: r.sourceDigest, Examine: r.examine}
	}
	return described
}

// WithoutChart describes a release whose chart is not at hand, and may read any key of a file that it shares with others.
func (r *Reader) WithoutChart(given []Values) object.ChartRelease {
	without := r.newRelease(Install{Values: given}, nil)
	return object.ChartRelease{
		ValuesFiles: without.valuesFiles(),
		CheckValues: func() []finding.Finding { return nil },
		Excuses: func(found finding.Finding, _ bool) (holdsKey bool) {
			for _, root := range without.overrides() {
				root.Walk(func(node *value.Node) bool {
					holdsKey = holdsKey || node.KeySpan().Compare(found.At) == 0
					return !holdsKey
				})
			}
			return holdsKey
		},
	}
}

func (r *release) valuesFiles() (files []string) {
	for _, root := range r.overrides() {
		root.Walk(func(node *value.Node) bool {
			if file := node.KeySpan().File(); file != "" && !slices.Contains(files, file) {
				files = append(files, file)
			}
			return true
		})
	}
	return files
}

func (r *release) givenDigest() digest.Sum {
	var texts []string
	for _, values := range r.Values {
		texts = append(texts, values.File, values.Text)
	}
	for _, parameter := range r.Parameters {
		texts = append(texts, parameter.assignment().Assignment)
	}
	return digest.Of(texts)
}

func (r *release) sourceDigest() digest.Sum {
	parts := *r
	parts.chart = r.chart.only(func(inside string) bool { return r.isPart(r.chart, inside) })
	job, _ := parts.job(&object.Unit{})
	return digest.Join(digest.Of(job), digest.Of(parts.chart.files), digest.Of(r.Name), digest.Of(r.chart.absent))
}

// only returns a copy with some of the files.
func (c *chart) only(keep func(inside string) bool) *chart {
	part := *c
	part.files = maps.Clone(c.files)
	maps.DeleteFunc(part.files, func(inside, _ string) bool { return !keep(inside) })
	return &part
}

func (r *release) examine(ctx context.Context, judge func(*object.Unit) []finding.Finding) object.Examination {
	outline := r.chart.outline()
	served := slices.Concat(apiVersionsOf(r.target()), r.APIVersions)
	layers := r.layers()
	result := explore.Run(&explore.Chart{
		Usage: outline.Usage, Value: layers.at, Schema: outline.schemaAt, Example: r.example,
		IsLocked: func(steps []string) bool {
			// A dependency that is not at hand stays off, and only it knows the values that the chart does not state.
			return isBelowAny(steps, outline.switches) || isBelowAny(steps, outline.ofAbsent) && layers.at(steps) == nil
		},
		Serves: func(api string) bool { return slices.Contains(served, api) },
		Render: func(trial explore.Trial) []explore.Fault { return r.try(ctx, trial, judge) },
		IsOwn:  r.isOwnTemplate,
	})
	examination := object.Examination{OfValues: r.checkDefaults(layers), IsCutShort: result.IsCutShort}
	for _, found := range result.Findings {
		found.Severity = min(found.Severity, finding.Warning)
		found.Missing = false
		found.Root = nil
		found.Help = strings.TrimSpace(found.Help + " " + r.howToRepeat(found.Settings))
		examination.Explored = append(examination.Explored, found.Finding)
	}
	return examination
}

// isOwnTemplate is false for one in an archive or in a fetched dependency, which the user cannot edit.
func (r *release) isOwnTemplate(inside string) bool {
	return r.chart.files[inside] != "" && !r.isFetched(r.chart.files[inside])
}

func (r *release) howToRepeat(settings []explore.Setting) string {
	arguments := explore.Arguments(settings)
	isInline := func(values Values) bool { return values.File == "" }
	if len(r.Parameters) > 0 || slices.ContainsFunc(r.Values, isInline) {
		return "To see it, add `" + arguments + "` to the values of " + r.Name + "."
	}
	command := []string{"helm", "template", explore.ShellWord(r.Dir)}
	for _, values := range r.Values {
		command = append(command, "--values", explore.ShellWord(values.File))
	}
	return "To see it, run `" + strings.Join(command, " ") + " " + arguments + "`."
}

// layers are the values of a release, the one that wins first.
type layers []member

func (r *release) layers() (all layers) {
	for _, root := range r.overrides() {
		all = append(all, member{defaults: root})
	}
	members := r.chart.outline().members
	if r.WithoutDefaults {
		members = members[1:]
	}
	return append(all, members...)
}

// at returns the value that wins. Helm merges maps, so an empty one gives way to any other.
func (l layers) at(steps []string) (found *value.Node) {
	for node := range l.each(steps) {
		if node.Kind() != value.Map || node.Len() > 0 {
			return node
		}
		found = node
	}
	return found
}

// each yields what the layers that have a path hold there.
func (l layers) each(steps []string) iter.Seq[*value.Node] {
	return func(yield func(*value.Node) bool) {
		for _, layer := range l {
			inside, isWithin := layer.within(steps)
			if node := explore.Follow(layer.defaults, inside); isWithin && node != nil && !yield(node) {
				return
			}
		}
	}
}

// example finds the commented example of a default.
func (r *release) example(steps []string) *value.Node {
	for node := range layers(r.chart.outline().members).each(steps) {
		at := node.KeySpan()
		lines := r.splitFile(at.File()).lines
		if example := commentedExample(lines[min(at.Line, len(lines)):], node.Key(), at.Column-1); example != nil {
			return example
		}
	}
	return nil
}

// ignoresTemplates reports whether git ignores a path under templates/, where a script may write further ones.
func (r *release) ignoresTemplates() bool {
	templates := path.Join(r.Dir, "templates")
	if _, _, err := r.Find(templates, ".gitignore"); err == nil {
		return true
	}
	for dir := r.Dir; ; dir = path.Dir(dir) {
		name, _, _ := r.Find(dir, ".gitignore")
		text, _ := r.Text(name)
		for line := range strings.Lines(text) {
			_, below, found := strings.Cut(strings.TrimSpace(line), "templates/")
			if found && r.LeftOut(path.Join(templates, strings.ReplaceAll(below, "*", "x"))) {
				return true
			}
		}
		if dir == path.Dir(dir) || path.Base(dir) == ".." {
			return false
		}
	}
}

func (r *release) newExcuser() *excuser {
	return &excuser{release: r, mentions: sync.OnceValue(r.givenMentions), mayHaveMoreTemplates: sync.OnceValue(r.ignoresTemplates)}
}
