// Package catalogue finds the JSON schema of a custom kind in catalogues such as datreeio/CRDs-catalog.
// It reads local files and fetched copies, and never uses the network.
package catalogue

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/remote"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Kind is one version of a custom kind.
type Kind = schema.GroupVersionKind

// Set holds the catalogues of a run, in the order in which they are asked. It is safe for concurrent use.
type Set struct {
	Locations []Location
	Files     tree.Overlay
	Fetched   *remote.Store
	// KubernetesVersion is empty if the user stated none.
	KubernetesVersion string

	searches lazy.Map[Kind, search]
}

// Schema is one file of a catalogue.
type Schema struct {
	Text string
	// Err says why the file, which is there, cannot be read.
	Err error
}

// search is the outcome of asking the catalogues for one kind.
type search struct {
	schema *Schema
	// asked are the remote files up to the first that is at hand.
	asked []remote.Source
}

// Find returns the schema of the first catalogue that has the kind, or nil.
func (s *Set) Find(kind Kind) *Schema { return s.search(kind).schema }

// Wanted lists the remote files that may hold the kind's schema. It includes one that was fetched before, which may have changed.
func (s *Set) Wanted(kind Kind) []remote.Source { return s.search(kind).asked }

// wellFormed is a kind that a CRD could define. Any other could steer a path or an address out of its catalogue.
var wellFormed = lazy.Regexp(`^[a-z0-9-]+(\.[a-z0-9-]+)+/[a-z][a-z0-9-]*/[A-Za-z][A-Za-z0-9-]*$`)

func (s *Set) search(kind Kind) search {
	return s.searches.Get(kind, func() (result search) {
		if !wellFormed().MatchString(kind.Group + "/" + kind.Version + "/" + kind.Kind) {
			return result
		}
		values := variables(kind, s.KubernetesVersion)
		for _, location := range s.Locations {
			address := location.fill(values)
			if location.IsRemote() {
				file := remote.Source{Kind: remote.File, URL: address, Optional: true}
				result.asked = append(result.asked, file)
				result.schema = s.readFetched(file)
			} else {
				result.schema = s.readLocal(location, address)
			}
			if result.schema != nil {
				break
			}
		}
		return result
	})
}

func (s *Set) readFetched(file remote.Source) *Schema {
	fetched, found := s.Fetched.Lookup(file)
	if !found {
		return nil
	}
	return read(tree.Overlay{}, fetched.Path)
}

func (s *Set) readLocal(location Location, file string) *Schema {
	if s.Files.Escapes(file) && !s.Files.Escapes(location.Folder()) {
		return &Schema{Err: fmt.Errorf("the link %q leads %w", filepath.ToSlash(file), tree.ErrOutside)}
	}
	return read(s.Files, file)
}

func read(files tree.Overlay, file string) *Schema {
	text, err := files.Read(file, source.MaxManifestBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return &Schema{Text: text, Err: err}
}

var entryName = lazy.Regexp(`^[a-z0-9-]+(\.[a-z0-9-]+)+/[a-z0-9-]+_v\d\w*\.json$`)

// IsEntry reports whether a file has the name that a catalogue in the folder would give a schema.
func IsEntry(folder, file string) bool {
	inside, err := filepath.Rel(folder, file)
	return err == nil && entryName().MatchString(filepath.ToSlash(inside))
}

// IsFolder reports whether a folder is the top of a catalogue. Its first entry tells schemas from CRDs that are named alike.
func IsFolder(files tree.Overlay, folder string) bool {
	entries, _ := files.Files(folder, func(file string) bool { return IsEntry(folder, file) })
	entries = slices.DeleteFunc(entries, func(file string) bool { return file == folder })
	if len(entries) == 0 {
		return false
	}
	first := read(files, entries[0])
	return first != nil && !strings.Contains(first.Text, `"openAPIV3Schema"`)
}
