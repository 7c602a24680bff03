package discover

import (
	"path"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Folders divides plain manifests into units: the largest trees of folders in which no object is
// defined in two folders. So dev/ and prod/ stay apart with no list of such names.
type Folders struct {
	lastDefinedIn map[object.Key]string
	// divided holds the folders with two definitions of one object somewhere below them.
	divided map[string]bool
}

// NewFolders expects about this many objects.
func NewFolders(objects int) *Folders {
	return &Folders{make(map[object.Key]string, objects), map[string]bool{}}
}

// Define records a file's objects. Files must come in path order.
func (f *Folders) Define(file string, objects []*object.Object) {
	folder := path.Dir(file)
	for _, o := range objects {
		// Many folders repeat their Namespace and CRDs, and are applied together all the same.
		if o.Name == "" || o.GroupKind == kinds.Namespace || o.GroupKind == kinds.CRD {
			continue
		}
		if other, defined := f.lastDefinedIn[o.Key()]; defined && other != folder {
			for !tree.Within(folder, other) {
				other = path.Dir(other)
			}
			for ; !f.divided[other]; other = path.Dir(other) {
				f.divided[other] = true
			}
		}
		f.lastDefinedIn[o.Key()] = folder
	}
}

// UnitOf returns the folder that names a file's unit. The files directly in a divided folder are a unit of their own.
func (f *Folders) UnitOf(file string) string {
	folder := path.Dir(file)
	for folder != "." && !f.divided[folder] && !f.divided[path.Dir(folder)] {
		folder = path.Dir(folder)
	}
	return folder
}
