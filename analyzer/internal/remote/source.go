// Package remote names the sources that lie outside a repository, and finds the copies that `klint fetch` has made.
// It never uses the network.
package remote

// Kind says by which protocol a source is had.
type Kind uint8

const (
	// Chart is a chart of a Helm repository or of an OCI registry. Its URL is the repository's, a slash and its name.
	Chart Kind = iota
	// Artifact is what a Flux OCIRepository or an oci:// source of Argo CD names. It may be a chart.
	Artifact
	// Git is a repository. Its URL has no folder and no ref.
	Git
	// File is one file: a kustomization's resource, the $ref of a values schema, or a catalogue's schema.
	File
)

// Source is one version of something remote, as the input names it. It is comparable.
type Source struct {
	Kind Kind
	// URL has a scheme, such as https or oci, or is git's user@host:path.
	URL string
	// Version is a chart's version or range, an artifact's tag or digest, or a git ref or commit. Empty is the default one.
	Version string
	// IsRange marks the Version of an artifact or a git source as a range of tags, which Filter may narrow by a regular expression.
	IsRange bool
	Filter  string
	// MediaType picks an artifact's layer. Empty is the first.
	MediaType string
	// Insecure lets a registry be asked by plain HTTP.
	Insecure bool
	// Optional means that an answer of "not found" is no failure, as for a catalogue's schema.
	Optional bool
}

// Copy is a source that has been fetched. Its content never changes.
type Copy struct {
	// Path is on the disk. It is the .tgz of a Chart, a folder of regular files for an Artifact or a Git source, or the File.
	Path string
	// Digest stands for the content, and Version is the one that a range or a branch came to.
	Digest, Version string
}
