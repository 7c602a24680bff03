// Package build holds what the readers of kustomizations, charts and deployers share: the files of
// the tree, each read once, and the form of a build and of its failure.
package build

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/remote"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Workspace is safe for concurrent use.
type Workspace struct {
	Tree     *Listed
	Settings *config.Settings
	Render   render.Renderer
	// LeftOut reports whether a checkout may lack the path on purpose: git ignores it, or it lies in a submodule.
	LeftOut func(name string) bool
	// WriterOf returns the script that puts an absent file in place before a build, or nothing.
	WriterOf func(absent string) string

	// Fetched holds the copies of remote sources. It may be nil.
	Fetched *remote.Store

	sources
	served    map[string][]string
	apiUses   Memo[apiUse]
	texts     Memo[text]
	documents Memo[[]parse.Document]
}

type text struct {
	content string
	err     error
}

// errIrregular is for a pipe or a device, which a read could wait on for ever.
var errIrregular = errors.New("not a regular file")

// Find follows a path that a file in the folder names. It fails with tree.ErrOutside if that leaves the repository.
func (w *Workspace) Find(folder, entry string) (string, fs.FileMode, error) {
	name := path.Join(folder, entry)
	if path.IsAbs(entry) || len(entry) > 2 && entry[1] == ':' && strings.ContainsRune(`\/`, rune(entry[2])) {
		return name, 0, tree.ErrOutside
	}
	// No path leads out of a mounted source, or into one. From the top, callers ask for names that they already have.
	if folder != "." && w.Tree.MountOf(folder) != w.Tree.MountOf(name) {
		return name, 0, tree.ErrOutside
	}
	if mode, known := w.Tree.typeOf(name); known {
		return name, mode, nil
	}
	resolved, err := w.Tree.Resolve(name)
	if err != nil {
		return name, 0, err
	}
	info, err := w.Tree.Stat(resolved)
	if err != nil {
		return name, 0, err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return name, 0, errIrregular
	}
	return resolved, info.Mode(), nil
}

// FindEntry is Find for an entry of a folder that Find returned.
func (w *Workspace) FindEntry(folder string, entry fs.DirEntry) (string, fs.FileMode, error) {
	if entry.IsDir() || entry.Type().IsRegular() {
		return path.Join(folder, entry.Name()), entry.Type(), nil
	}
	return w.Find(folder, entry.Name())
}

// Inherit takes over what another workspace has read of the files that are the same in both trees.
func (w *Workspace) Inherit(other *Workspace, edits Edits) {
	w.Tree.folders.Inherit(&other.Tree.folders, Untouched[listing](edits))
	w.apiUses.Inherit(&other.apiUses, Untouched[apiUse](edits))
	w.texts.Inherit(&other.texts, Untouched[text](edits))
	w.documents.Inherit(&other.documents, Untouched[[]parse.Document](edits))
}

// Text returns the bytes of a file that Find returned.
func (w *Workspace) Text(name string) (string, error) {
	read := w.texts.Get(name, func() (read text) {
		read.content, read.err = tree.Read(w.Tree, name, source.MaxManifestBytes, 0)
		return read
	})
	return read.content, read.err
}

// NotFetchedByLFS ends a sentence about a file for which IsLFSPointer holds.
const NotFetchedByLFS = "which Git LFS has not fetched"

// IsLFSPointer reports whether a file that Find returned only stands for its content.
func (w *Workspace) IsLFSPointer(name string) bool {
	content, _ := w.Text(name)
	return tree.IsLFSPointer(content)
}

// Documents parses a file that Find returned. Builds share the result, so none may change it.
func (w *Workspace) Documents(name string) []parse.Document {
	return w.documents.Get(name, func() []parse.Document {
		content, _ := w.Text(name)
		return Parse(name, content)
	})
}

// Parse reads a part of a build. Whether it holds secrets only shows in the build's output, so
// its lines are quoted with care if it mentions any.
func Parse(name, content string) []parse.Document {
	documents := parse.Documents(name, source.Decode(content))
	for _, document := range documents {
		if strings.Contains(document.Text, "ecret") && document.Origin.Privacy == source.Public {
			document.Origin.Privacy = source.Private
		}
	}
	return documents
}
