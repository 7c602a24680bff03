package deployer

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

func (f *Follower) fluxKustomization(o *object.Object, neighbours []*object.Object) *build.Plan {
	spec := o.Get("spec")
	dir, found := f.folder(o, spec.Get("path"))
	// Every repository has a root, so that path alone does not show that this repository is meant.
	if !found || dir == f.rootOf(o) && spec.Get("sourceRef", "name").Str() != "flux-system" || isForeign(o, neighbours) {
		return nil
	}
	at := cmp.Or(spec.Get("path").Span(), o.Span())
	changes := slices.Concat(change("namespace", spec.Get("targetNamespace")), change("namePrefix", spec.Get("namePrefix")),
		change("nameSuffix", spec.Get("nameSuffix")), change("patches", spec.Get("patches")), change("images", spec.Get("images")))
	var components []value.Node
	for component := range spec.Get("components").Items() {
		if _, _, err := f.Find(dir, component.Text()); err == nil || !spec.Get("ignoreMissingComponents").IsTrue() {
			components = append(components, *component)
		}
	}
	if len(components) > 0 {
		changes = append(changes, listOf("components", components, spec.Get("components").Span()))
	}
	if !f.Kustomize.Has(dir) {
		changes = append(changes, listOf("resources", f.fluxResources(dir, at), at))
	}
	plan := f.Kustomize.Extend(unitName(o, dir), dir, at, changes)
	plan.Settings = f.substituteFrom(o, neighbours)
	plan.Then(func(unit *object.Unit) {
		unit.SecretSources = append(unit.SecretSources, secretsOf(append([]*value.Node{o.Root}, plan.Settings...)))
		variables := variablesOf(o, plan.Settings)
		for i, built := range unit.Objects {
			addMetadata(built, spec.Get("commonMetadata"))
			unit.Objects[i] = substitute(built, variables)
		}
	})
	return plan
}

// isForeign reports whether the source is pinned to a release. That is another project's repository, or
// this one as it once was, and folders such as ./deploy exist in many.
func isForeign(o *object.Object, neighbours []*object.Object) bool {
	reference := cmp.Or(o.Get("spec", "sourceRef"), o.Get("spec", "chart", "spec", "sourceRef"))
	return slices.ContainsFunc(neighbours, func(other *object.Object) bool {
		return other.Kind == reference.Get("kind").Str() && other.Name == reference.Get("name").Str() &&
			other.Kind == "GitRepository" && (other.Get("spec", "ref", "tag").IsSet() || other.Get("spec", "ref", "commit").IsSet())
	})
}

// fluxResources lists what Flux applies from a folder with no kustomization: each manifest below it,
// and each folder that has a kustomization, whole.
func (f *Follower) fluxResources(dir string, at source.Span) (entries []value.Node) {
	listed := map[string]bool{}
	for _, name := range f.below(dir) {
		entry := ""
		if hasExtension(name, ".yaml", ".yml") && f.isManifest(name) {
			entry = name
		}
		for folder := path.Dir(name); folder != dir; folder = path.Dir(folder) {
			switch {
			case f.Kustomize.Has(folder):
				entry = folder
			case f.isChart(folder), path.Base(folder) == ".github":
				entry = ""
			}
		}
		if entry != "" && !listed[entry] {
			listed[entry] = true
			entries = append(entries, value.NewScalar(value.String, "./"+relative(dir, entry), at))
		}
	}
	return entries
}

func (f *Follower) isChart(folder string) bool {
	_, found := slices.BinarySearch(f.Files, path.Join(folder, helm.FileName))
	return found
}

func (f *Follower) isManifest(name string) bool {
	text, _ := f.Text(name)
	return manifest.LooksLikeObject(source.Decode(text))
}

// addMetadata sets commonMetadata, which unlike Kustomize's labels never reaches pods or selectors.
func addMetadata(o *object.Object, common *value.Node) {
	for section, pairs := range common.Fields() {
		merged := o.Get("metadata", section)
		if !merged.IsSet() {
			merged = pairs
		}
		for _, pair := range pairs.Fields() {
			if merged.Kind() == value.Map {
				merged = merged.With(*pair)
			}
		}
		if o.Get("metadata").Kind() == value.Map && (section == "labels" || section == "annotations") {
			o.Root = o.Root.With(*o.Get("metadata").With(*merged))
		}
	}
}

// helmRelease follows a chart of the repository, if all of its values are known.
func (f *Follower) helmRelease(o *object.Object, neighbours []*object.Object, provisional bool) *build.Plan {
	spec := o.Get("spec")
	chart := spec.Get("chart", "spec")
	if chart.Get("sourceRef", "kind").Str() != "GitRepository" || isForeign(o, neighbours) {
		return nil
	}
	dir, found := f.folder(o, chart.Get("chart"))
	if !found || !f.Helm.Has(dir) {
		return nil
	}
	install := helm.Install{
		Name:      unitName(o, dir),
		Dir:       dir,
		Release:   spec.Get("releaseName").Text(),
		Namespace: spec.Get("targetNamespace").Text(),
		Whole:     !provisional,
	}
	if install.Release == "" {
		install.Release = strings.TrimPrefix(install.Namespace+"-"+o.Name, "-")
	}
	if install.Namespace == "" && !o.NamespaceGuessed {
		install.Namespace = o.Namespace
	}
	for file := range chart.Get("valuesFiles").Items() {
		if name, _, err := f.Find(f.rootOf(o), file.Str()); err == nil {
			install.Values = append(install.Values, helm.Values{File: name})
		} else if !chart.Get("ignoreMissingValuesFiles").IsTrue() {
			return nil
		}
	}
	var carriers []*value.Node
	for reference := range spec.Get("valuesFrom").Items() {
		carrier := f.referenced(reference, neighbours).Get("data", cmp.Or(reference.Get("valuesKey").Str(), "values.yaml"))
		if carrier.Text() == "" || reference.Get("targetPath").IsSet() {
			return nil
		}
		install.Values, carriers = append(install.Values, embeddedValues(carrier)), append(carriers, carrier)
	}
	if spec.Get("postRenderers").Len() > 0 {
		// What the chart renders is not what is applied.
		return nil
	}
	install.Values = append(install.Values, inlineValues(spec.Get("values"))...)
	plan := f.chartPlan(o, install)
	plan.Settings = carriers
	return plan
}

// chartPlan lets a release that cannot be rendered stand for what it would make.
func (f *Follower) chartPlan(o *object.Object, install helm.Install) *build.Plan {
	plan := f.Helm.Plan(install)
	plan.Then(func(unit *object.Unit) {
		unit.SecretSources = append(unit.SecretSources, secretsOf([]*value.Node{o.Get("metadata")}))
		if len(unit.Objects) == 0 && len(unit.Faults) > 0 {
			unit.PossibleCreators = append(unit.PossibleCreators, remote(o))
		}
	})
	return plan
}

func inlineValues(values *value.Node) []helm.Values {
	if values.Kind() != value.Map {
		return nil
	}
	return []helm.Values{{Text: build.JSON(values), Root: values}}
}

func embeddedValues(carrier *value.Node) helm.Values {
	values := helm.Values{Text: carrier.Text()}
	for _, document := range parse.Embedded(carrier, carrier.Text()) {
		values.Root = document.Root
	}
	return values
}
