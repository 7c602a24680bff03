package tree

import (
	"io/fs"
	"strings"
	"sync"
)

// Mounts is a tree with further file systems beside its files, each under a top-level name of its own.
// No folder lists them, so a walk never meets one. It is safe for concurrent use.
type Mounts struct {
	Tree
	mounted sync.Map
}

// mountPrefix starts the name of each mount.
const mountPrefix = "@"

// Mount adds a file system that has no links, and returns its folder. The name must stand for the content.
func (m *Mounts) Mount(name string, files fs.FS) string {
	m.mounted.LoadOrStore(mountPrefix+name, files)
	return mountPrefix + name
}

// MountOf returns the folder of the mount that holds a name, or nothing.
func (m *Mounts) MountOf(name string) string {
	if files, _ := m.locate(name); files == nil {
		return ""
	}
	top, _, _ := strings.Cut(name, "/")
	return top
}

// locate returns no file system for a name of the tree itself.
func (m *Mounts) locate(name string) (files fs.FS, inside string) {
	if !strings.HasPrefix(name, mountPrefix) {
		return nil, ""
	}
	top, inside, isBelow := strings.Cut(name, "/")
	found, isMounted := m.mounted.Load(top)
	if !isMounted {
		return nil, ""
	}
	if !isBelow {
		inside = "."
	}
	return found.(fs.FS), inside
}

// Open implements fs.FS.
func (m *Mounts) Open(name string) (fs.File, error) {
	if files, inside := m.locate(name); files != nil {
		return files.Open(inside)
	}
	return m.Tree.Open(name)
}

// Stat implements fs.StatFS.
func (m *Mounts) Stat(name string) (fs.FileInfo, error) {
	if files, inside := m.locate(name); files != nil {
		return fs.Stat(files, inside)
	}
	return m.Tree.Stat(name)
}

// ReadDir implements fs.ReadDirFS.
func (m *Mounts) ReadDir(name string) ([]fs.DirEntry, error) {
	if files, inside := m.locate(name); files != nil {
		return fs.ReadDir(files, inside)
	}
	return m.Tree.ReadDir(name)
}

// Resolve implements Tree. It follows no link in a mount.
func (m *Mounts) Resolve(name string) (string, error) {
	files, inside := m.locate(name)
	if files == nil {
		return m.Tree.Resolve(name)
	}
	for end := range len(inside) + 1 {
		if end < len(inside) && inside[end] != '/' {
			continue
		}
		info, err := fs.Lstat(files, inside[:end])
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			return "", ErrOutside
		}
	}
	return name, nil
}

// Escapes implements Tree.
func (m *Mounts) Escapes(name string) bool { return m.MountOf(name) == "" && m.Tree.Escapes(name) }

// Tracking implements Tree. All that a mount holds is a part of its source.
func (m *Mounts) Tracking(name string) Tracking {
	if m.MountOf(name) != "" {
		return Tracked
	}
	return m.Tree.Tracking(name)
}
