package helmfile

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/gotemplate"
	"github.com/klint-dev/klint/analyzer/internal/load/release"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// outputChanges are the keys by which a release has its chart's output changed.
var outputChanges = []string{"postRenderer", "jsonPatches", "strategicMergePatches", "transformers", "forceNamespace"}

func (s *state) readReleases() {
	first := map[[2]string]*Release{}
	for declared := range s.items(s.spec, "releases") {
		if len(s.result.Releases) >= maxReleases {
			s.passLimit(declared.Span(), fmt.Sprintf("has more than %d releases in all its environments", maxReleases))
		}
		if s.overLimit {
			return
		}
		if declared.IsUnknown() {
			s.addRemoteHelmfile(declared)
		}
		if !s.hasKind(declared, value.Map, "a release") {
			continue
		}
		r := s.readRelease(declared)
		if r == nil {
			continue
		}
		identity := [2]string{r.KubeContext, r.ID}
		if earlier := first[identity]; earlier != nil && !value.HasPlaceholder(r.ID) {
			fault := build.Failure(r.At, r.Title+" is declared twice, which Helmfile refuses", "Rename or remove one of the two.")
			fault.Related = []source.Related{{Message: "the first one", At: earlier.At}}
			fault.Missing = true
			s.report(fault)
			continue
		}
		first[identity] = r
		s.result.Releases = append(s.result.Releases, r)
	}
}

// readRelease returns nil for a release that is not installed, or that is too malformed to tell.
func (s *state) readRelease(declared *value.Node) *Release {
	s.checkKeys(declared, releaseKeys)
	spec := s.renderStrings(s.inherit(declared, nil))
	if !s.isInstalled(spec) {
		if dir, _, err := s.Find(s.dir, spec.Get("chart").Str()); err == nil && spec.Get("chart").Str() != "" {
			s.result.SwitchedOff = append(s.result.SwitchedOff, dir)
		}
		return nil
	}
	for _, key := range []string{"name", "chart"} {
		if given := spec.Get(key); given.Text() == "" && !given.IsUnknown() && !spec.Get("directory").IsSet() {
			s.report(build.Failure(cmp.Or(given, declared).Span(), "the release has no "+key+", so Helmfile stops", "Give it one."))
			return nil
		}
	}
	r := s.identify(spec)
	faults, read, missed := len(s.faults), len(s.read), len(s.missed)
	s.hooks = slices.Concat(slices.Collect(s.spec.Get("hooks").Items()), slices.Collect(spec.Get("hooks").Items()))
	r.MakesMore = spec.Get("dependencies").Len() > 0 || mentions(spec.Get("hooks"), "kubectl", "helm")
	s.findChart(r, cmp.Or(spec.Get("chart"), spec.Get("directory")), spec.Get("version"))
	r.Name = r.Dir + " by release " + r.Install.Release
	if s.name != defaultEnvironment {
		r.Name += " in " + s.name
	}
	s.addValues(r, spec)
	for patch := range spec.Get("strategicMergePatches").Items() {
		if patch.Str() != "" {
			s.result.Patches = append(s.result.Patches, path.Join(s.dir, patch.Str()))
		}
	}
	if slices.ContainsFunc(outputChanges, func(key string) bool { return hasContent(s.setting(spec, key)) }) {
		r.Unrendered = release.PostRendered
	}
	r.Files, r.Absent = slices.Clone(s.read), slices.Clone(s.missed)
	s.read, s.missed = s.read[:read], s.missed[:missed]
	if r.Dir != "" {
		s.plan(r, spec, s.faults[faults:])
		s.faults = s.faults[:faults]
	}
	return r
}

func hasContent(node *value.Node) bool { return node.Len() > 0 || node.IsSet() && node.Text() != "" }

// setting returns a key of a release, or else that of helmDefaults.
func (s *state) setting(spec *value.Node, key string) *value.Node {
	return cmp.Or(spec.Get(key), s.spec.Get("helmDefaults", key))
}

func (s *state) identify(spec *value.Node) *Release {
	r := &Release{Environment: s.name}
	r.Install.Release = gotemplate.TextOf(spec.Get("name"))
	r.Namespace = cmp.Or(gotemplate.TextOf(s.spec.Get("namespace")), gotemplate.TextOf(spec.Get("namespace")))
	defaultContext := gotemplate.TextOf(s.spec.Get("helmDefaults", "kubeContext"))
	r.KubeContext = cmp.Or(gotemplate.TextOf(spec.Get("kubeContext")), s.kubeContext, defaultContext)
	r.KubeVersion = cmp.Or(spec.Get("kubeVersion"), s.spec.Get("kubeVersion")).Str()
	for version := range cmp.Or(spec.Get("apiVersions"), s.spec.Get("apiVersions")).Items() {
		r.APIVersions = append(r.APIVersions, version.Text())
	}
	r.SkipSchema = s.setting(spec, "skipSchemaValidation").IsTrue()
	r.TemplateData = s.values()
	r.ID = strings.TrimPrefix(r.Namespace+"/"+r.Install.Release, "/")
	r.Title = fmt.Sprintf("the release %s", spec.Get("name"))
	r.At = cmp.Or(spec.Get("name"), spec).Span()
	return r
}

// inherit lays a release, or a template, over the templates that it names. Through holds those on the way to it.
func (s *state) inherit(spec *value.Node, through []string) *value.Node {
	var base *value.Node
	for entry := range s.items(spec, "inherit") {
		name := cmp.Or(entry.Get("template"), entry)
		template := s.spec.Get("templates", name.Text())
		switch {
		case name.IsUnknown() || template == nil && s.lacksValues:
			base = overlay(base, gotemplate.Map(gotemplate.Text("values", gotemplate.Unknown)))
		case template.Kind() != value.Map:
			s.report(build.Failure(name.Span(), fmt.Sprintf("no template is called %q, so Helmfile stops", name),
				"Define it under templates."))
			base = overlay(base, gotemplate.Map(gotemplate.Text("values", gotemplate.Unknown)))
		case slices.Contains(through, name.Text()):
			s.report(build.Failure(name.Span(), fmt.Sprintf("the template %q inherits from itself, so Helmfile stops", name),
				"Remove the entry."))
		case len(through) >= maxNesting || !s.budget.Spend(inheritCost*(1+base.Get("values").Len())):
			s.passLimit(name.Span(), fmt.Sprintf("has templates that inherit too often, or more than %d deep", maxNesting))
		default:
			inherited := s.inherit(template, append(slices.Clip(through), name.Text()))
			for excepted := range entry.Get("except").Items() {
				inherited = inherited.Without(excepted.Text())
			}
			base = overlay(base, inherited)
		}
	}
	return overlay(base, spec)
}

// inheritCost is what one use of a template takes of the budget, so that templates which multiply come to an end.
const inheritCost = 4096

// overlay merges a release into its template. Their lists add up.
func overlay(base, over *value.Node) *value.Node {
	merged := gotemplate.Merge(base, over)
	for key, later := range over.Fields() {
		if earlier := base.Get(key); earlier.IsUnknown() && later.Kind() == value.List {
			merged = merged.With(*earlier)
		} else if earlier.Kind() == value.List && later.Kind() == value.List {
			merged = merged.With(*concat(earlier, later))
		}
	}
	return merged
}

// releaseData is what the strings and the values files of a release read.
func (s *state) releaseData(spec *value.Node) *value.Node {
	text := func(name, key string) value.Node { return gotemplate.Text(name, gotemplate.TextOf(spec.Get(key))) }
	chart := gotemplate.Text("chart", path.Base(spec.Get("chart").Text()))
	labels := gotemplate.Map(text("name", "name"), text("namespace", "namespace"), chart)
	for _, more := range []*value.Node{s.spec.Get("commonLabels"), spec.Get("labels")} {
		if more.Kind() == value.Map {
			labels = gotemplate.Merge(labels, gotemplate.MapScalars(more, func(label *value.Node) value.Node {
				return gotemplate.WithText(label, label.Text(), nil)
			}))
		}
	}
	return s.data(gotemplate.Field("Release", gotemplate.Map(
		text("Name", "name"), text("Namespace", "namespace"), text("Chart", "chart"), text("ChartVersion", "version"),
		text("KubeContext", "kubeContext"), gotemplate.Field("Labels", labels),
	)))
}

// renderStrings fills in the strings of a release that are templates, in a file of any name.
// Inline values and set are not among them.
func (s *state) renderStrings(spec *value.Node) *value.Node {
	// The later keys may read the earlier ones.
	for _, key := range []string{
		"name", "namespace", "labels", "version", "chart", "kubeContext",
		"installedTemplate", "valuesTemplate", "setTemplate", "values", "secrets",
	} {
		field := spec.Get(key)
		if !mentions(field, "{{") {
			continue
		}
		data := s.releaseData(spec)
		render := func(scalar *value.Node) value.Node {
			rendered, outcome := s.engineIn(s.dir).String(scalar, data)
			if strings.Contains(rendered.Text(), "{{") && outcome.Failure == nil {
				// Before Helmfile 1.0, the file's own template had to escape those of its releases.
				rendered, outcome = s.engineIn(s.dir).String(&rendered, data)
			}
			s.take(outcome)
			return rendered
		}
		if key != "values" || field.Kind() != value.List {
			spec = spec.With(*gotemplate.MapScalars(field, render))
			continue
		}
		var entries []value.Node
		for entry := range field.Items() {
			if entry.Kind() != value.Map {
				entry = new(render(entry))
			}
			entries = append(entries, *entry)
		}
		spec = spec.With(*field.WithChildren(entries))
	}
	return spec
}

// isInstalled is also true where that is unknown.
func (s *state) isInstalled(spec *value.Node) bool {
	if installed := cmp.Or(spec.Get("installedTemplate"), spec.Get("installed")); installed.IsFalse() ||
		strings.TrimSpace(installed.Str()) == "false" {
		return false
	}
	condition := spec.Get("condition").Str()
	if condition == "" {
		return true
	}
	enabled := s.values().Get(strings.Split(condition, ".")...)
	return enabled.IsTrue() || enabled.IsUnknown() || enabled == nil && s.lacksValues
}

// findChart sets the release's folder, if its chart is at hand.
func (s *state) findChart(r *Release, chart, version *value.Node) {
	written := chart.Str()
	if written == "" || isURL(written) {
		r.OpenRemote(s.Helm, "", written, chart, version)
		return
	}
	first, name, _ := strings.Cut(written, "/")
	dir, mode, err := s.Find(s.dir, written)
	if err == nil && mode.IsDir() {
		r.Dir = dir
		return
	}
	// Anything else is REPOSITORY/CHART, and `helm repo add` may have added the repository.
	if first != "." && first != ".." {
		r.OpenRemote(s.Helm, s.repositoryURL(first), name, chart, version)
		return
	}
	if name, _, err := s.locate(s.dir, written); errors.Is(err, gotemplate.ErrMissing) && !s.hookMayWrite(name) {
		s.reportAbsent(chart, "chart")
		r.Stopped = true
	}
}

// repositoryURL is empty for a repository that the helmfile does not define.
func (s *state) repositoryURL(name string) (url string) {
	for repository := range s.spec.Get("repositories").Items() {
		if repository.Get("name").Str() != name {
			continue
		}
		url = repository.Get("url").Str()
		if repository.Get("oci").IsTrue() && url != "" && !strings.Contains(url, "://") {
			url = "oci://" + url
		}
	}
	return url
}

// addValues adds the values in the order in which they win.
func (s *state) addValues(r *Release, spec *value.Node) {
	handler := cmp.Or(spec.Get("missingFileHandler"), s.spec.Get("missingFileHandler"))
	for _, key := range []string{"valuesTemplate", "values", "secrets"} {
		for entry := range s.items(spec, key) {
			if entry.Kind() == value.Map {
				r.AddValues(withoutReferences(entry), false)
				continue
			}
			names, isKnown := s.find(entry, "values file", handler)
			if !isKnown {
				r.Unrendered = release.UnknownValues
			}
			for _, name := range names {
				r.AddValues(s.readValues(name, s.releaseData(spec), key == "secrets"))
			}
		}
	}
	for _, key := range []string{"setTemplate", "set", "setString"} {
		for entry := range s.items(spec, key) {
			if entry.IsUnknown() || s.hasKind(entry, value.Map, "an entry of "+key) {
				s.set(r, withoutReferences(entry), key == "setString")
			}
		}
	}
}

func (s *state) set(r *Release, entry *value.Node, asString bool) {
	content := cmp.Or(entry.Get("value"), entry.Get("values"))
	if file := entry.Get("file"); file.IsSet() && !entry.IsUnknown() {
		text := gotemplate.Unknown
		if names, _ := s.find(file, "file", nil); len(names) == 1 {
			text, _ = s.text(names[0])
		}
		content = new(gotemplate.WithText(file, strings.ReplaceAll(text, `\`, `\\`), nil))
		asString = true
	}
	if strings.HasPrefix(content.Text(), "{") {
		// Helmfile escapes the brace that would start a list.
		content = new(gotemplate.WithText(content, `\`+content.Text(), nil))
	}
	r.Set(entry.Get("name"), content, asString)
}

// plan makes the build of a release whose folder is at hand.
func (s *state) plan(r *Release, spec *value.Node, faults []finding.Finding) {
	for _, fault := range faults {
		first, _ := s.once(fault)
		r.Faults = append(r.Faults, first)
	}
	// A fault that hides the values says by itself why the chart is not rendered.
	r.Stopped = r.Unrendered == release.UnknownValues && len(r.Faults) > 0
	if s.Helm.Has(r.Dir) {
		r.Build = r.Plan(s.Helm)
		return
	}
	s.planFolder(r, spec)
}
