package deployer

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

func (f *Follower) argoChart(o *object.Object, holder *Holder, here checkout, from *value.Node, dir string) Result {
	settings := from.Get("helm")
	if otherwise := longReleaseName(o, holder, settings, dir); otherwise != nil {
		return *otherwise
	}
	files := valueFiles{Follower: f, application: o, holder: holder, from: from, here: &here, dir: dir}
	if otherwise := files.findAll(); otherwise != nil {
		return *otherwise
	}
	if files.unknown {
		return notAtHand(o, unknownValuesFile)
	}
	if settings.Get("fileParameters").Len() > 0 {
		return notAtHand(o, "klint does not read its fileParameters")
	}
	install := helm.Install{
		Name:         unitName(o, dir),
		Dir:          dir,
		Release:      cmp.Or(settings.Get("releaseName").Text(), o.Name),
		Namespace:    cmp.Or(settings.Get("namespace").Text(), o.Get("spec", "destination", "namespace").Text()),
		Whole:        !holder.Provisional,
		KubeVersion:  settings.Get("kubeVersion").Text(),
		SkipSchema:   settings.Get("skipSchemaValidation").IsTrue(),
		TemplateOnly: true,
	}
	for version := range settings.Get("apiVersions").Items() {
		install.APIVersions = append(install.APIVersions, version.Text())
	}
	install.Values = files.values()
	for parameter := range settings.Get("parameters").Items() {
		// Argo CD Image Updater writes the key in lower case, and Argo CD reads either.
		asString := parameter.Get("forceString").IsTrue() || parameter.Get("forcestring").IsTrue()
		install.Parameters = append(install.Parameters, helm.Parameter{
			Name: parameter.Get("name").Text(), Value: parameter.Get("value"), AsString: asString,
		})
	}
	plan := f.Helm.Plan(install)
	standForChart(o, plan)
	for _, other := range files.remote {
		other.copy.Join(plan, other.namedAt)
	}
	if destination := o.Get("spec", "destination", "namespace").Text(); destination != "" && destination != install.Namespace {
		plan.Then(func(unit *object.Unit) { fillNamespaces(unit, destination) })
	}
	return planned(plan)
}

// fillNamespaces moves the objects that state no namespace from the release's to the Application's, as Argo CD applies them itself.
func fillNamespaces(unit *object.Unit, namespace string) {
	for _, o := range unit.Objects {
		if written := o.Get("metadata", "namespace"); written.Text() == "" && !written.IsUnknown() {
			o.Namespace = ""
			o.NamespaceUnknown = false
			o.SetNamespace(namespace, false)
		}
	}
}

// remoteChart checks what this repository shows of a source that is not at hand: the values files that it takes from here.
func (f *Follower) remoteChart(o *object.Object, holder *Holder, from *value.Node, why error) Result {
	files := valueFiles{Follower: f, application: o, holder: holder, from: from}
	otherwise := files.findAll()
	if from.Get("chart").Text() != "" {
		otherwise = cmp.Or(otherwise, longReleaseName(o, holder, from.Get("helm"), from.Get("chart").Text()))
	}
	if otherwise != nil {
		return *otherwise
	}
	result := unavailable(o, why)
	if !holder.Exploring {
		result.Faults = append(result.Faults, f.Helm.CheckWithoutChart(files.values())...)
	}
	return result
}

func longReleaseName(o *object.Object, holder *Holder, settings *value.Node, chart string) (otherwise *Result) {
	name := settings.Get("releaseName")
	if name.Text() == "" {
		name = o.Get("metadata", "name")
	}
	if len(name.Str()) <= maxReleaseName || holder.Provisional || !isFinal(name) {
		return nil
	}
	message := fmt.Sprintf("the release name %q has more than %d characters, so Helm refuses it", name, maxReleaseName)
	return new(failed(o, chart, build.Failure(name.Span(), message, "Set a shorter helm.releaseName.")))
}

// valueFiles finds the files under helm.valueFiles.
type valueFiles struct {
	*Follower
	application *object.Object
	holder      *Holder
	from        *value.Node
	// here and dir are where the chart lies. Here is nil for one that is not at hand.
	here *checkout
	dir  string

	found []string
	// remote are the other repositories that some of those lie in.
	remote []checkout
	// unknown means that some file is not at hand.
	unknown bool
}

// values lists the files that were found, and then the values that the source itself holds.
func (v *valueFiles) values() (all []helm.Values) {
	for _, name := range v.found {
		all = append(all, helm.Values{File: name})
	}
	if inline := v.from.Get("helm", "valuesObject"); inline.IsSet() {
		return append(all, inlineValues(inline)...)
	}
	if text := v.from.Get("helm", "values"); text.Text() != "" {
		return append(all, embeddedValues(text))
	}
	return all
}

// findAll returns a result if a file of this repository is absent.
func (v *valueFiles) findAll() (otherwise *Result) {
	for entry := range v.from.Get("helm", "valueFiles").Items() {
		in, name, isHere := v.locate(entry.Text())
		if !isHere {
			v.unknown = true
			continue
		}
		if v.add(name) || v.from.Get("helm", "ignoreMissingValueFiles").IsTrue() && !v.LeftOut(name) {
			continue
		}
		return new(v.absent(v.application, in, absence{
			entry: entry, name: name, what: fmt.Sprintf("the values file %q", entry), effect: "Argo CD cannot render the chart",
			help: "Correct the path, which starts at the chart's folder or at the source that it names, or set ignoreMissingValueFiles.",
		}))
	}
	return nil
}

// add takes a file, or all that fit a glob. It reports false if there is none.
func (v *valueFiles) add(name string) bool {
	if !strings.ContainsAny(name, "*?[") {
		resolved, mode, err := v.Find(".", name)
		if err == nil && !mode.IsDir() {
			// A file that is named counts at that place, even if an earlier glob fits it.
			v.found = slices.DeleteFunc(v.found, func(other string) bool { return other == resolved })
			v.found = append(v.found, resolved)
		} else if !errors.Is(err, fs.ErrNotExist) {
			v.unknown = true
		}
		return !errors.Is(err, fs.ErrNotExist)
	}
	fits := false
	folder, _ := doublestar.SplitPattern(name)
	for _, file := range v.below(folder) {
		if matched, _ := doublestar.Match(name, file); matched {
			fits = true
			if !slices.Contains(v.found, file) {
				v.found = append(v.found, file)
			}
		}
	}
	return fits
}

// locate gives an entry's path in the tree. It reports false for one that is not at hand, or one that is not final.
func (v *valueFiles) locate(entry string) (in checkout, name string, isHere bool) {
	start := v.here
	first, rest, _ := strings.Cut(entry, "/")
	for _, other := range argoSources(v.application.Get("spec")) {
		if ref := other.Get("ref").Str(); ref != "" && first == "$"+ref {
			referred, err := v.argoAtHand(v.application, v.holder, other)
			if err != nil {
				return in, "", false
			}
			if referred.copy != nil {
				v.remote = append(v.remote, referred)
			}
			start = &referred
			entry = "/" + rest
		}
	}
	entry = os.Expand(entry, v.variable)
	if start == nil || strings.ContainsAny(entry, ":$") || value.HasPlaceholder(entry) || value.HasFillInMarker(entry) {
		return in, "", false
	}
	name = path.Join(v.dir, entry)
	if strings.HasPrefix(entry, "/") {
		name = path.Join(start.root, v.fromRoot(start.root, entry))
	}
	return *start, name, start.copy == nil || tree.Within(name, start.root)
}

// variable gives those of Argo CD's build environment that the Application decides. Any other stays as it is.
func (v *valueFiles) variable(name string) string {
	spec := v.application.Get("spec")
	known := map[string]string{
		"ARGOCD_APP_NAME":                   v.application.Name,
		"ARGOCD_APP_NAMESPACE":              spec.Get("destination", "namespace").Text(),
		"ARGOCD_APP_PROJECT_NAME":           spec.Get("project").Text(),
		"ARGOCD_APP_SOURCE_PATH":            v.from.Get("path").Text(),
		"ARGOCD_APP_SOURCE_TARGET_REVISION": v.from.Get("targetRevision").Text(),
	}
	return cmp.Or(known[name], "$"+name)
}
