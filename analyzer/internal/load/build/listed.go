package build

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Listed is a tree that lists each folder once. Those lists then tell what most paths are, where
// following a path's links would ask the system about each of its steps.
type Listed struct {
	*tree.Mounts
	roots   []string
	folders Memo[listing]
}

type listing struct {
	entries []fs.DirEntry
	err     error
}

// NewListed wraps a tree with these roots.
func NewListed(files tree.Tree, roots []string) *Listed {
	return &Listed{Mounts: &tree.Mounts{Tree: files}, roots: roots}
}

// ReadDir implements fs.ReadDirFS. Callers share the result.
func (l *Listed) ReadDir(name string) ([]fs.DirEntry, error) {
	listed := l.folders.Get(name, func() (listed listing) {
		listed.entries, listed.err = l.Mounts.ReadDir(name)
		return listed
	})
	return listed.entries, listed.err
}

// HasLinks reports whether a folder holds a link, or is reached through one.
func (l *Listed) HasLinks(folder string) bool {
	entries, _ := l.ReadDir(folder)
	_, direct := l.typeOf(folder)
	return !direct || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Type()&fs.ModeSymlink != 0 })
}

// IsLinked reports whether a file is a link, or is reached through one.
func (l *Listed) IsLinked(name string) bool {
	_, direct := l.typeOf(name)
	return !direct
}

// typeOf is false for a path that is absent, lies outside the roots, or leads through a link.
func (l *Listed) typeOf(name string) (fs.FileMode, bool) {
	if slices.Contains(l.roots, name) || name != "" && l.MountOf(name) == name {
		return fs.ModeDir, true
	}
	if name == "." || name == ".." || strings.HasPrefix(name, "../") || tree.IsGitData(path.Base(name)) {
		return 0, false
	}
	if parent, known := l.typeOf(path.Dir(name)); !known || !parent.IsDir() {
		return 0, false
	}
	entries, _ := l.ReadDir(path.Dir(name))
	i, found := slices.BinarySearchFunc(
		entries,
		path.Base(name),
		func(entry fs.DirEntry, base string) int { return strings.Compare(entry.Name(), base) },
	)
	if !found {
		return 0, false
	}
	return entries[i].Type(), entries[i].IsDir() || entries[i].Type().IsRegular()
}
