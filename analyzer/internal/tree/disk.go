package tree

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
)

// Disk is a folder on the disk.
type Disk struct {
	base  string
	roots []string
	// named are the paths that the user named.
	named []string
	// buffers are by their name in the tree.
	buffers map[string]buffer
	watch   *Watch
	// indexes holds, by a repository's top folder, a function that returns the Tracking of its names.
	indexes sync.Map
}

// NewDisk reads below base, an absolute path without links. Resolve stays within the roots, which are relative to it.
func NewDisk(base string, roots ...string) *Disk { return &Disk{base: base, roots: roots} }

// Naming returns the same folder with paths that the user named. Those are read wherever they lead.
func (d *Disk) Naming(paths []string) *Disk { return &Disk{base: d.base, roots: d.roots, named: paths} }

func (d *Disk) path(name string) string { return filepath.Join(d.base, filepath.FromSlash(name)) }

// Open implements fs.FS. Unlike os.DirFS it takes names that are not UTF-8, which a walk can meet.
func (d *Disk) Open(name string) (fs.File, error) {
	if file, found := d.buffered(name); found {
		return file, nil
	}
	d.watch.note(d.path(name), false)
	// Without the flag, which means nothing for a regular file, Go spends four system calls on setting and clearing it.
	return os.OpenFile(d.path(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// Stat implements fs.StatFS.
func (d *Disk) Stat(name string) (fs.FileInfo, error) {
	if file, found := d.buffered(name); found {
		return file.info, nil
	}
	if len(d.unsavedIn(name)) > 0 {
		return &entry{path: name, kind: fs.ModeDir}, nil
	}
	d.watch.note(d.path(name), false)
	return os.Stat(d.path(name))
}

// ReadDir implements fs.ReadDirFS.
func (d *Disk) ReadDir(name string) ([]fs.DirEntry, error) {
	d.watch.note(d.path(name), true)
	entries, err := os.ReadDir(d.path(name))
	if unsaved := d.unsavedIn(name); len(unsaved) > 0 {
		return sortedOnce(append(entries, unsaved...)), nil
	}
	return entries, err
}

// Resolve implements Tree.
func (d *Disk) Resolve(name string) (string, error) {
	if !filepath.IsLocal(filepath.FromSlash(name)) {
		return "", ErrOutside
	}
	target, err := filepath.EvalSymlinks(d.path(name))
	if _, isBuffer := d.buffers[name]; err != nil && (isBuffer || len(d.unsavedIn(name)) > 0) {
		target, err = d.path(name), nil
	}
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(d.base, target)
	if err != nil || !filepath.IsLocal(relative) {
		return "", ErrOutside
	}
	relative = filepath.ToSlash(relative)
	if !d.withinRoots(relative) {
		return "", ErrOutside
	}
	return relative, nil
}

// Checkout implements Tree.
func (d *Disk) Checkout() Tree { return nil }
