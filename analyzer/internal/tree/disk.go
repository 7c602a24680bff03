package tree

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

// Disk is a folder on the disk.
type Disk struct {
	base  string
	roots []string
}

// NewDisk reads below base, an absolute path without links. Resolve stays within the roots, which are relative to it.
func NewDisk(base string, roots ...string) *Disk { return &Disk{base, roots} }

func (d *Disk) path(name string) string { return filepath.Join(d.base, filepath.FromSlash(name)) }

// Open implements fs.FS. Unlike os.DirFS it takes names that are not UTF-8, which a walk can meet.
func (d *Disk) Open(name string) (fs.File, error) {
	// Without the flag, which means nothing for a regular file, Go spends four system calls on setting and clearing it.
	return os.OpenFile(d.path(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// Stat implements fs.StatFS.
func (d *Disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(d.path(name)) }

// ReadDir implements fs.ReadDirFS.
func (d *Disk) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(d.path(name)) }

// Resolve implements Tree.
func (d *Disk) Resolve(name string) (string, error) {
	if !filepath.IsLocal(filepath.FromSlash(name)) {
		return "", ErrOutside
	}
	target, err := filepath.EvalSymlinks(d.path(name))
	if err != nil {
		return "", err
	}
	relative, err := filepath.Rel(d.base, target)
	if err != nil || !filepath.IsLocal(relative) {
		return "", ErrOutside
	}
	relative = filepath.ToSlash(relative)
	if !slices.ContainsFunc(d.roots, func(root string) bool { return Within(relative, root) }) {
		return "", ErrOutside
	}
	return relative, nil
}
