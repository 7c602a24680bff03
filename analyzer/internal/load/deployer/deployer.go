// Package deployer follows the objects that say how a folder is applied: Flux's Kustomization and
// HelmRelease, and Argo CD's Application.
package deployer

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/load/kustomize"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var (
	fluxKustomization = kinds.GroupKind{Group: "kustomize.toolkit.fluxcd.io", Kind: "Kustomization"}
	helmRelease       = kinds.GroupKind{Group: "helm.toolkit.fluxcd.io", Kind: "HelmRelease"}
	application       = kinds.GroupKind{Group: "argoproj.io", Kind: "Application"}
	applicationSet    = kinds.GroupKind{Group: "argoproj.io", Kind: "ApplicationSet"}
)

// Follower is safe for concurrent use.
type Follower struct {
	*build.Workspace
	Kustomize *kustomize.Reader
	Helm      *helm.Reader
	// Roots are the repositories, and Files all that the walk found in them, sorted.
	Roots, Files []string

	configMaps build.Memo[*value.Node]
}

// MayLead reports whether text could give a deployer that names a folder of the repository.
func MayLead(text string) bool {
	has := func(part string) bool { return strings.Contains(text, part) }
	return has(fluxKustomization.Group+"/v") || has(helmRelease.Group+"/v") && has("GitRepository") ||
		has(application.Group+"/v") && (has("repoURL") || has("kind: Application"))
}

// Is reports whether Follow has anything to say of the object.
func Is(o *object.Object) bool {
	return o.Role == object.Whole &&
		slices.Contains([]kinds.GroupKind{fluxKustomization, helmRelease, application, applicationSet}, o.GroupKind)
}

// Follow plans what a deployer applies from the repository. What it takes from elsewhere, it may
// make. Neighbours are the objects that are applied with it. A provisional deployer comes from a
// chart's defaults, so what it lacks is no fault.
func (f *Follower) Follow(o *object.Object, neighbours []*object.Object, provisional bool) ([]*build.Plan, []object.PossibleCreator) {
	var plan *build.Plan
	switch o.GroupKind {
	case fluxKustomization:
		plan = f.fluxKustomization(o, neighbours)
	case helmRelease:
		plan = f.helmRelease(o, neighbours, provisional)
	case application:
		return f.application(o, provisional)
	}
	if plan == nil {
		return nil, []object.PossibleCreator{remote(o)}
	}
	return []*build.Plan{plan}, nil
}

// remote stands for what a deployer makes from a source that is not at hand.
func remote(o *object.Object) object.PossibleCreator {
	spec := o.Get("spec")
	made := object.PossibleCreator{What: "the source of " + o.String(), At: o.Span()}
	namespace := cmp.Or(
		spec.Get("targetNamespace"),
		spec.Get("destination", "namespace"),
		spec.Get("template", "spec", "destination", "namespace"),
	)
	made.Namespace = namespace.Str()
	if o.GroupKind == helmRelease {
		made.What = "the chart of " + o.String()
		if !namespace.IsSet() && !o.NamespaceUnknown && !o.NamespaceGuessed {
			made.Namespace = o.Namespace
		}
	}
	return made
}

// rootOf is the repository that holds the deployer.
func (f *Follower) rootOf(o *object.Object) string {
	for _, root := range f.Roots {
		if tree.Within(o.Span().File(), root) {
			return root
		}
	}
	return "."
}

// folder finds a path from the repository's root. A path that is not there belongs to another repository.
func (f *Follower) folder(o *object.Object, written *value.Node) (string, bool) {
	dir, info, err := f.Find(f.rootOf(o), strings.TrimLeft(written.Str(), "/"))
	return dir, err == nil && info.IsDir() && !written.IsUnknown()
}

// below lists the walked files in a folder and those below it.
func (f *Follower) below(dir string) []string {
	if dir == "." {
		return f.Files
	}
	start, _ := slices.BinarySearch(f.Files, dir+"/")
	end, _ := slices.BinarySearch(f.Files, dir+string(rune('/'+1)))
	return f.Files[start:end]
}

func relative(dir, name string) string { return strings.TrimPrefix(name, dir+"/") }

func unitName(o *object.Object, dir string) string {
	return dir + " by " + o.Kind + " " + cmp.Or(o.Name, "(unnamed)")
}

// change makes a deployer's setting a field of a kustomization, at the deployer's own line.
func change(key string, setting *value.Node) []value.Node {
	if !setting.IsSet() || setting.Len() == 0 && setting.Text() == "" {
		return nil
	}
	return []value.Node{value.Field(key, setting.KeySpan(), *setting)}
}

func listOf(key string, items []value.Node, at source.Span) value.Node {
	return value.Field(key, at, value.NewList(items, at))
}

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, path.Ext(name))
}
