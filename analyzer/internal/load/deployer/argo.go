package deployer

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/load/kustomize"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

func (f *Follower) application(o *object.Object, provisional bool) (plans []*build.Plan, creators []object.PossibleCreator) {
	sources := slices.Collect(o.Get("spec", "sources").Items())
	if len(sources) == 0 {
		sources = append(sources, o.Get("spec", "source"))
	}
	namespace := o.Get("spec", "destination", "namespace")
	for _, from := range sources {
		if from.Get("ref").IsSet() && !from.Get("path").IsSet() && !from.Get("chart").IsSet() {
			continue
		}
		if plan := f.argoSource(o, from, namespace, provisional); plan != nil {
			plans = append(plans, plan)
		} else {
			creators = []object.PossibleCreator{remote(o)}
		}
	}
	for _, plan := range plans {
		plan.Then(func(unit *object.Unit) {
			unit.PossibleCreators = append(unit.PossibleCreators, creators...)
			for _, built := range unit.Objects {
				built.SetNamespace(namespace.Text(), false)
			}
		})
	}
	return plans, creators
}

func (f *Follower) argoSource(o *object.Object, from, namespace *value.Node, provisional bool) *build.Plan {
	dir, found := f.folder(o, from.Get("path"))
	switch {
	case !found || !from.Get("path").IsSet() || from.Get("chart").IsSet() || from.Get("plugin") != nil:
		return nil
	case f.Kustomize.Has(dir) && !from.Get("helm").IsSet() && !f.Helm.Has(dir) && from.Get("directory") == nil:
		settings := from.Get("kustomize")
		var changes []value.Node
		for _, key := range []string{"namespace", "namePrefix", "nameSuffix", "commonLabels", "commonAnnotations", "components", "patches"} {
			if key != "commonLabels" || !settings.Get("labelWithoutSelector").IsTrue() {
				changes = append(changes, change(key, settings.Get(key))...)
			}
		}
		return f.Kustomize.Extend(unitName(o, dir), dir, from.Get("path").Span(), changes)
	case f.Helm.Has(dir):
		return f.argoChart(o, from.Get("helm"), helm.Install{Name: unitName(o, dir), Dir: dir, Namespace: namespace.Text(), Whole: !provisional})
	case dir == f.rootOf(o) || f.Kustomize.Has(dir):
		// Every repository has a root, so that path alone does not show that this repository is meant.
		return nil
	}
	return f.argoDirectory(o, dir, from.Get("directory"))
}

func (f *Follower) argoChart(o *object.Object, settings *value.Node, install helm.Install) *build.Plan {
	install.Release = cmp.Or(settings.Get("releaseName").Text(), o.Name)
	for entry := range settings.Get("valueFiles").Items() {
		from, file := install.Dir, entry.Text()
		if reference, rest, _ := strings.Cut(file, "/"); reference == "" || strings.HasPrefix(reference, "$") {
			from, file = f.rootOf(o), rest
		}
		name, info, err := f.Find(from, file)
		switch {
		case err == nil && !info.IsDir():
			install.Values = append(install.Values, helm.Values{File: name})
		case settings.Get("ignoreMissingValueFiles").IsTrue():
		case from != install.Dir || !install.Whole || entry.IsUnknown() || strings.ContainsAny(file, ":*") || f.LeftOut(name):
			// The file may be in another repository, or its name may not be final.
			return nil
		default:
			return failedPlan(install, name, entry)
		}
	}
	if values := settings.Get("valuesObject"); values.IsSet() {
		install.Values = append(install.Values, inlineValues(values)...)
	} else if values := settings.Get("values"); values.Text() != "" {
		install.Values = append(install.Values, embeddedValues(values))
	}
	if settings.Get("fileParameters").Len() > 0 {
		return nil
	}
	for parameter := range settings.Get("parameters").Items() {
		install.Parameters = append(install.Parameters, helm.Parameter{
			Name: parameter.Get("name").Text(), Value: parameter.Get("value"), AsString: parameter.Get("forceString").IsTrue(),
		})
	}
	return f.chartPlan(o, install)
}

func failedPlan(install helm.Install, absent string, entry *value.Node) *build.Plan {
	return &build.Plan{
		Name: install.Name, Dir: install.Dir, Format: object.Helm, Files: []string{entry.Span().File()}, Absent: []string{absent},
		Fill: func(_ context.Context, unit *object.Unit) {
			unit.Faults = append(
				unit.Faults,
				build.Failure(entry.Span(), fmt.Sprintf("the values file %q does not exist, so Argo CD cannot render the chart", entry),
					"Correct the path, which starts at the chart's folder, or set ignoreMissingValueFiles."),
			)
		},
	}
}

// argoDirectory plans plain files, which are applied as they stand.
func (f *Follower) argoDirectory(o *object.Object, dir string, settings *value.Node) *build.Plan {
	plan := &build.Plan{Name: unitName(o, dir), Dir: dir, Format: object.Manifest}
	var creators []object.PossibleCreator
	for _, name := range f.below(dir) {
		inside := relative(dir, name)
		switch {
		case strings.Contains(inside, "/") && !settings.Get("recurse").IsTrue():
		case settings.Get("include").Str() != "" && !argoMatches(settings.Get("include").Str(), inside),
			argoMatches(settings.Get("exclude").Str(), inside):
		case hasExtension(name, ".jsonnet"):
			creators = []object.PossibleCreator{remote(o)}
		case hasExtension(name, ".yaml", ".yml", ".json") && f.isManifest(name):
			plan.Files = append(plan.Files, name)
		}
	}
	if len(plan.Files) == 0 || slices.ContainsFunc(f.below(dir), isBuildFile) && settings.Get("recurse").IsTrue() {
		// Patches and templates cannot be applied as they stand, so something else must be at work.
		return nil
	}
	plan.Fill = func(_ context.Context, unit *object.Unit) {
		unit.PossibleCreators = append(unit.PossibleCreators, creators...)
		for _, name := range plan.Files {
			text, _ := f.Text(name)
			content := manifest.ReadApplied(build.Parse(name, text))
			unit.Add(content.Objects...)
			unit.Faults, unit.Unread = append(unit.Faults, content.Faults...), append(unit.Unread, content.Unread...)
		}
	}
	return plan
}

func isBuildFile(name string) bool {
	return kustomize.IsFileName(name) || path.Base(name) == helm.FileName
}

// argoMatches follows Argo CD's globs, in which * crosses folders.
func argoMatches(glob, name string) bool {
	flatten := strings.NewReplacer("/", "\x01")
	matched, _ := doublestar.Match(flatten.Replace(glob), flatten.Replace(name))
	return matched
}
