// Package config holds what the user chose for a run, by flag or in .klint.yaml.
package config

import (
	"cmp"

	"github.com/klint-dev/klint/analyzer/internal/catalogue"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Settings is read by every stage and changed by none.
type Settings struct {
	// Namespace is for objects that name none. Empty means that the user gave none.
	Namespace string
	// Complete says that nothing exists beyond the input.
	Complete bool
	// completeByKey means that the configuration says so, which speaks of the whole root and not of the named paths.
	completeByKey bool
	// Enable turns rules back on that Disable or the configuration turned off.
	Enable, Disable []string

	// KubernetesVersion is "1.N", or empty for the newest known.
	KubernetesVersion string
	// CRDs, Values, VarFiles, Policies and Data are paths on the disk, which are read through Files.
	CRDs     []string
	Values   []string
	VarFiles []string
	Policies []string
	Data     []string
	Files    tree.Overlay `json:"-"`
	// Schemas are the catalogues that the user named. schemasByKey means that the configuration lists some, or none.
	Schemas      []string
	schemasByKey bool
	// Catalogues are all that the run asks, in order, and catalogueFolders those of them that are under CRDs.
	Catalogues       []catalogue.Location
	catalogueFolders []string
	// PolicyNamespaces are globs for the Rego packages to run.
	PolicyNamespaces []string
	// Combine gives the user's policies all objects at once.
	Combine bool
	// Base is the absolute folder to which the names of the tree are relative.
	Base string

	// ClusterName is the name that the AWS Load Balancer Controller knows the cluster by.
	ClusterName string
	// Repository lists URLs by which deployers name this repository, beside those of git's remotes.
	Repository []string
	// Sources are the vendored copies and the mirrors of remote sources.
	Sources []Source
	// Charts says how particular charts are rendered.
	Charts     []Chart
	chartPaths []Mention
	// External lists objects that exist although the input does not define them.
	External []External
	// Rows are the references and producers of a team's own kinds. They are nil if there are none.
	Rows *registry.Rows `json:"-"`
	// ServiceTypes lists the types that a team allows; empty allows all.
	ServiceTypes []string
	// Ignore is what the configuration leaves out. Ignored reports whether a path of the tree is left
	// out of this run's walk, and may be nil.
	Ignore  Paths
	Ignored func(path string) bool `json:"-"`
	// Deployed is what the user says is applied as it lies.
	Deployed Paths
	Levels   Levels `json:"-"`
	// FailOn is one of FailOnChoices, or empty for warning.
	FailOn string

	// text is the content of the configuration file, and root the folder to which its patterns are relative.
	text, root string
}

// FailOnChoices are the values of --fail-on.
var FailOnChoices = []string{"error", "warning", "note", "never"}

// Chart gives a chart's release name, namespace and sets of values. Its paths are those of the tree, or patterns.
type Chart struct {
	Path        string
	ReleaseName string
	Namespace   string
	// Values holds one list of files for each way in which the chart is installed.
	Values [][]string
	// ValuesAt tells where the configuration names each of those files.
	ValuesAt map[string]source.Span `json:"-"`
}

// External matches objects by kind, and by globs for the name and the namespace. An empty namespace matches any.
type External struct {
	Kind, Namespace, Name string
}

// DefaultNamespace is the namespace of objects that name none.
func (s *Settings) DefaultNamespace() string { return cmp.Or(s.Namespace, "default") }

// OnlyNamed reports whether nothing exists beyond the named paths, so that nothing else is read.
func (s *Settings) OnlyNamed() bool { return s.Complete && !s.completeByKey }
