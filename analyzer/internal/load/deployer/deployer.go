// Package deployer follows the objects that say how a folder is applied: Flux's Kustomization and
// HelmRelease, and Argo CD's Application and ApplicationSet.
package deployer

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/load/kustomize"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var (
	fluxKustomization = kinds.FluxKustomization
	helmRelease       = kinds.HelmRelease
	application       = kinds.Application
	applicationSet    = kinds.ApplicationSet
)

// Follower is safe for concurrent use.
type Follower struct {
	*build.Workspace
	Kustomize *kustomize.Reader
	Helm      *helm.Reader
	// Roots are the repositories, and Files all that the walk found in them, sorted.
	Roots, Files []string

	// These are kept by root.
	refs    build.Memo[tree.Refs]
	surveys build.Memo[*survey]
	usages  build.Memo[usages]
	ignores build.Memo[ignoreFiles]
	// configMaps is kept by name.
	configMaps build.Memo[[]*object.Object]
}

// Holder is the build or the file that a deployer lies in.
type Holder struct {
	// Objects are applied together with the deployer.
	Objects []*object.Object
	// Provisional means that they come from a chart's defaults, so what a deployer lacks is no fault.
	Provisional bool
	// Cluster is where the objects go.
	Cluster object.Destination
	// Inventory holds what other builds apply to that cluster. It may be nil.
	Inventory *Inventory

	// Exploring means that a deployer may still be changed before it is applied, so its sources are not to be fetched.
	Exploring bool

	// isUncertain means that the deployer itself may not exist, since an unknown generator makes it.
	isUncertain bool

	usages build.Memo[usages]
	own    lazy.Map[struct{}, *Inventory]
}

// Result is what one deployer applies.
type Result struct {
	Plans []*build.Plan
	// Creators stand for what klint cannot render, and Faults say why. Both belong to the holder.
	Creators []object.PossibleCreator
	Faults   []finding.Finding

	// Applications gives the deployer of each plan of an ApplicationSet.
	Applications map[*build.Plan]*object.Object
	// Generated lists the Applications that an ApplicationSet surely makes, with or without a plan.
	Generated []*object.Object
	// MayApply holds the paths of the tree that are applied without a plan of their own, or that are known only in part.
	// Each is a pattern for value.MayBecome.
	MayApply []string
}

// MayLead reports whether text could give a deployer that names a folder of the repository.
func MayLead(text string) bool {
	has := func(part string) bool { return strings.Contains(text, part) }
	return has(fluxKustomization.Group+"/v") ||
		has(helmRelease.Group+"/v") && (has(gitRepository.Kind) || has(externalArtifact) || has("kind: "+helmChart.Kind)) ||
		has(application.Group+"/v") && (has("repoURL") || has("kind: Application"))
}

// MayHoldRelease reports whether text could give a HelmRelease.
func MayHoldRelease(text string) bool { return strings.Contains(text, helmRelease.Group+"/v") }

// Is reports whether Follow has anything to say of the object.
func Is(o *object.Object) bool {
	return o.Role == object.Whole &&
		slices.Contains([]kinds.GroupKind{fluxKustomization, helmRelease, application, applicationSet}, o.GroupKind)
}

// Follow plans what a deployer applies from the repository. What it takes from elsewhere, it may make.
func (f *Follower) Follow(o *object.Object, holder *Holder) Result {
	var result Result
	switch fault, isMalformed := malformed(o, holder); {
	case isMalformed:
		result = Refused(o, fault)
	case o.GroupKind == fluxKustomization:
		result = f.fluxKustomization(o, holder)
	case o.GroupKind == helmRelease:
		result = f.helmRelease(o, holder)
		if len(result.Plans) == 0 && !holder.Exploring {
			result.Faults = append(result.Faults, f.Helm.CheckWithoutChart(inlineValues(o.Get("spec", "values")))...)
		}
	case o.GroupKind == application:
		result = f.application(o, holder)
	default:
		// Each of its Applications has a cluster of its own.
		return f.applicationSet(o, holder)
	}
	result.sendTo(f.destination(o, holder))
	return result
}

func planned(plan *build.Plan) Result { return Result{Plans: []*build.Plan{plan}} }

// sendTo gives a cluster to the plans and creators that have none yet.
func (r *Result) sendTo(cluster object.Destination) {
	for _, plan := range r.Plans {
		plan.Cluster = cmp.Or(plan.Cluster, cluster)
	}
	for i := range r.Creators {
		r.Creators[i].Cluster = cmp.Or(r.Creators[i].Cluster, &cluster)
	}
}

// failed is a build that fails before anything is rendered. It reads no file, so the folder is still checked as it lies.
func failed(o *object.Object, dir string, fault finding.Finding) Result {
	fill := func(_ context.Context, unit *object.Unit) {
		unit.Faults = append(unit.Faults, fault)
		unit.PossibleCreators = append(unit.PossibleCreators, creatorOf(o))
		unit.SecretSources = append(unit.SecretSources, secretsOf([]*value.Node{o.Root}))
	}
	return planned(&build.Plan{Name: unitName(o, dir), Dir: dir, Format: object.Kustomize, Absent: []string{dir}, Fill: fill})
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

func unitName(o *object.Object, dir string) string {
	return dir + " by " + o.Kind + " " + cmp.Or(o.Name, "(unnamed)")
}

// changes makes a deployer's settings fields of a kustomization, each at the deployer's own line.
func changes(settings *value.Node, keys ...string) (fields []value.Node) {
	for _, key := range keys {
		fields = append(fields, change(key, settings.Get(key))...)
	}
	return fields
}

func change(key string, setting *value.Node) []value.Node {
	if !setting.IsSet() || setting.Len() == 0 && setting.Text() == "" {
		return nil
	}
	return []value.Node{value.Field(key, setting.KeySpan(), *setting)}
}

// components lists those that a deployer adds to the kustomization in a folder.
func (f *Follower) components(dir string, settings *value.Node) []value.Node {
	var kept []value.Node
	for component := range settings.Get("components").Items() {
		_, _, err := f.Find(dir, component.Text())
		if err == nil || !settings.Get("ignoreMissingComponents").IsTrue() {
			kept = append(kept, *component)
		}
	}
	if len(kept) == 0 {
		return nil
	}
	return []value.Node{listOf("components", kept, settings.Get("components").Span())}
}

func listOf(key string, items []value.Node, at source.Span) value.Node {
	return value.Field(key, at, value.NewList(items, at))
}

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, path.Ext(name))
}
