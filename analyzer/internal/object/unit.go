package object

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// Format is the sort of input that a unit came from. Policies read it as data.klint.source.format.
type Format string

// The formats.
const (
	Manifest        Format = "manifest"
	KubeconfigFile  Format = "kubeconfig"
	Kustomize       Format = "kustomize"
	Helm            Format = "helm"
	PulumiState     Format = "pulumi-state"
	PulumiPreview   Format = "pulumi-preview"
	PulumiPlan      Format = "pulumi-plan"
	TerraformState  Format = "terraform-state"
	TerraformPlan   Format = "terraform-plan"
	TerraformConfig Format = "terraform-config"
)

// Unit is a set of objects that is applied together.
type Unit struct {
	// Name is how a message names the unit: its folder, overlay, chart or file.
	Name string
	// Dir is the unit's folder in the tree, by which its nearest neighbours are found.
	Dir    string
	Format Format
	// Files are all that the unit was read or built from.
	Files []string
	// OtherInputs are further paths that decide what a build gives: those of its deployer, and those that it names in vain.
	OtherInputs []string
	// Built marks the output of Kustomize, Helm or a deployer, which is applied whole: two copies
	// of an object are then never alternatives.
	Built bool
	// Deployer is the Flux or Argo CD object that applies the build, if one does.
	Deployer *Object
	Standing Standing
	// Appliers names, for a plain file, the script that passes it to kubectl.
	Appliers map[string]string
	// Cluster is where its deployer sends the objects.
	Cluster Destination

	Objects     []*Object
	Kubeconfigs []*Kubeconfig
	Resources   []*Resource
	// Stack is empty unless the unit is Pulumi's or Terraform's.
	Stack Stack
	// Deleted holds what a plan, a preview or a change removes.
	Deleted []*Object
	// Unlisted holds the objects of files beside a kustomization that it does not list. They are
	// no targets, but explain why one is absent.
	Unlisted []*Object
	// Generated holds what its deployers make and no file or build holds: the Applications of an ApplicationSet, and
	// the Namespaces of a helmfile's releases. Their field Unit is not to be relied on.
	Generated []*Object

	// Fetched are the remote sources that the unit was built from, be they fetched or vendored.
	Fetched []FetchedSource

	// PossibleCreators and Unread are why an object that the unit lacks may exist all the same.
	PossibleCreators []PossibleCreator
	Unread           []Unread

	// Faults were found while loading.
	Faults []finding.Finding
	// SecretSources tell of what a build was made from, since its objects do not show which values are copies.
	SecretSources []func(*secret.Collector)
	// Refiners correct the place or the severity of a finding by how the build made its object.
	// That costs too much to work out for every value.
	Refiners []func(*finding.Finding)
	Guesses  Guesses
	// Releases are the charts that a build installs.
	Releases []ChartRelease
}

// FetchedSource is a remote source that took part in a build. The user cannot edit its files.
type FetchedSource struct {
	// Dir is the folder that holds its files, or the one file that it is.
	Dir string
	// NamedAt is the user's line that names it, or that names the source which leads to it.
	NamedAt source.Span
}

// PossibleCreator is something that may make objects which klint cannot see: a remote chart, a Helm release,
// or the part of a stack that a preview leaves out.
type PossibleCreator struct {
	// Namespace is empty if it may make objects anywhere.
	Namespace string
	// What completes the sentence "... may make it": "the remote chart of HelmRelease shop/redis".
	What string
	At   source.Span
	// Cluster is where a deployer's source makes its objects. It is nil for a creator that acts in its unit's cluster.
	Cluster *Destination
	// Partial means that the unit itself is shown only in part, so not even a near miss or
	// --complete proves that an object is absent.
	Partial bool
	// Packaged marks a chart or an operator. It makes an application's own objects, and seldom the deployers, sources,
	// projects and stores that others use.
	Packaged bool
}

// Unread is text that could not be read as objects: a broken document, a template, a failed build.
// It may define a target whose name or labels it holds.
type Unread struct {
	File string
	Text string
}

// Add makes the objects the unit's own.
func (u *Unit) Add(objects ...*Object) {
	for _, o := range objects {
		o.Unit = u
	}
	u.Objects = append(u.Objects, objects...)
}

// Refine applies the unit's refiners to its findings.
func (u *Unit) Refine(findings []finding.Finding) {
	for _, refine := range u.Refiners {
		for i := range findings {
			refine(&findings[i])
		}
	}
}

// Reads reports whether the unit depends on a path that fits.
func (u *Unit) Reads(fits func(name string) bool) bool {
	return slices.ContainsFunc(u.Files, fits) || slices.ContainsFunc(u.OtherInputs, fits)
}

// Rendering says how much of a build klint has seen.
type Rendering uint8

// The degrees.
const (
	Rendered Rendering = iota
	RenderedInPart
	NotRendered
)

// Rendering goes by the unit's faults. Those that name an object are for the sources of the deployers that it holds.
func (u *Unit) Rendering() Rendering {
	lacksPart := slices.ContainsFunc(u.Faults, func(fault finding.Finding) bool {
		return fault.Rule == finding.RenderFailed && fault.Object == ""
	})
	failed := slices.ContainsFunc(u.Faults, func(fault finding.Finding) bool { return fault.Severity == finding.Error })
	hasOutput := slices.ContainsFunc(u.Objects, func(o *Object) bool { return o.Role == Whole })
	switch {
	case !hasOutput && (lacksPart || failed):
		return NotRendered
	case lacksPart:
		return RenderedInPart
	}
	return Rendered
}

// Clone copies a unit that has no resources, and its objects. The copies share their values, which nothing changes.
func (u *Unit) Clone() *Unit {
	unit := new(*u)
	unit.Faults = slices.Clip(u.Faults)
	unit.Generated = slices.Clip(u.Generated)
	unit.PossibleCreators = slices.Clip(u.PossibleCreators)
	unit.Objects = make([]*Object, 0, len(u.Objects))
	for _, o := range u.Objects {
		unit.Add(new(*o))
	}
	unit.Kubeconfigs = slices.Clone(u.Kubeconfigs)
	for i, config := range u.Kubeconfigs {
		if holder := slices.Index(u.Objects, config.Holder); holder >= 0 {
			unit.Kubeconfigs[i] = new(*config)
			unit.Kubeconfigs[i].Holder = unit.Objects[holder]
		}
	}
	return unit
}
