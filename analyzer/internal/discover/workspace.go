// Package discover finds the files to read, and which of them are applied together.
package discover

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// ConfigFile marks a root, as .git does.
const ConfigFile = ".klint.yaml"

// Workspace places the user's paths on the disk.
type Workspace struct {
	// Base is the absolute folder to which all names in the tree are relative.
	Base string
	// Roots are the folders that are read: for each path, the nearest folder at or above it with
	// .git or .klint.yaml, else the path's own folder.
	Roots []string
	// Paths are the files and folders that the user named.
	Paths []string
	// Pipes are named paths that can be read only once, as they were given.
	Pipes []string
	// Dir is the absolute working folder.
	Dir string
	// Buffers stand in for their files. Watch, if any, is told of all else that is read.
	Buffers tree.Buffers
	Watch   *tree.Watch
}

// Locate resolves paths against the working folder dir.
func Locate(dir string, paths []string) (*Workspace, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot use the working folder: %w", err)
	}
	w := &Workspace{Dir: dir}
	var named, roots []string
	for _, given := range paths {
		path := given
		if !filepath.IsAbs(path) {
			path = filepath.Join(dir, path)
		}
		info, err := os.Stat(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %q: %w", given, Cause(err))
		}
		if !info.IsDir() && !info.Mode().IsRegular() {
			w.Pipes = append(w.Pipes, path)
			continue
		}
		folder, file := path, ""
		if !info.IsDir() {
			folder, file = filepath.Split(path)
		}
		if folder, err = filepath.EvalSymlinks(folder); err != nil {
			return nil, fmt.Errorf("cannot read %q: %w", given, Cause(err))
		}
		named, roots = append(named, filepath.Join(folder, file)), append(roots, RootOf(folder))
	}
	if w.Base = commonFolder(roots); len(roots) == 0 {
		w.Base = RootOf(dir)
	}
	if w.Paths, err = outermost(w.Base, named, false); err != nil {
		return nil, err
	}
	w.Roots, err = outermost(w.Base, roots, true)
	return w, err
}

// Cause strips the absolute path that the file system puts in its errors.
func Cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}

// RootOf returns the nearest folder at or above an absolute one that has .git or .klint.yaml, else the folder itself.
func RootOf(folder string) string {
	for candidate := folder; ; candidate = filepath.Dir(candidate) {
		if IsMarked(candidate) {
			return candidate
		}
		if candidate == filepath.Dir(candidate) {
			return folder
		}
	}
}

// IsMarked reports whether a folder has .git or .klint.yaml.
func IsMarked(folder string) bool {
	return slices.ContainsFunc([]string{".git", ConfigFile}, func(mark string) bool {
		_, err := os.Lstat(filepath.Join(folder, mark))
		return err == nil
	})
}

func commonFolder(folders []string) string {
	if len(folders) == 0 {
		return ""
	}
	common := folders[0]
	for _, folder := range folders {
		for common != filepath.Dir(common) {
			if relative, err := filepath.Rel(common, folder); err == nil && filepath.IsLocal(relative) {
				break
			}
			common = filepath.Dir(common)
		}
	}
	return common
}

// outermost makes paths relative to base, sorted and distinct. With dropInner, none lies in another.
func outermost(base string, paths []string, dropInner bool) ([]string, error) {
	var names []string
	for _, path := range paths {
		name, err := filepath.Rel(base, path)
		if err != nil {
			return nil, fmt.Errorf("cannot check %q and %q in one run", base, path)
		}
		names = append(names, filepath.ToSlash(name))
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if !dropInner {
		return names, nil
	}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.ContainsFunc(names, func(other string) bool { return other != name && tree.Within(name, other) })
	}), nil
}

// Tree opens the workspace's files on the disk.
func (w *Workspace) Tree() *tree.Disk {
	return tree.NewDisk(w.Base, w.Roots...).Naming(w.Paths).With(w.Buffers, w.Watch)
}

// Absolute is the path on the disk of a name of the tree.
func (w *Workspace) Absolute(name string) string {
	return filepath.Join(w.Base, filepath.FromSlash(name))
}

// Shown is a name of the tree as reports give it: relative to the working folder, with forward slashes.
func (w *Workspace) Shown(name string) string {
	absolute := w.Absolute(name)
	if relative, err := filepath.Rel(w.Dir, absolute); err == nil {
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(absolute)
}
