package tree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// Overlay reads the files that steer a run, such as policies, which users name by their paths on the disk.
// It lays a tree over the folder that the tree stands for, so each side of a change has its own.
// The zero Overlay reads the disk alone. Errors are worded for the user.
type Overlay struct {
	tree Tree
	disk *Disk
}

// NewOverlay takes a Disk or a Snapshot.
func NewOverlay(files Tree) Overlay {
	switch files := files.(type) {
	case *Disk:
		return Overlay{files, files}
	case *Snapshot:
		return Overlay{files.withUntracked(), files.disk}
	}
	return Overlay{}
}

// withUntracked adds the files that git knows nothing of, such as downloaded CRDs. They hold for both sides.
func (s *Snapshot) withUntracked() *Snapshot {
	wider := *s
	wider.onDisk = func(name string) bool {
		if s.onDisk(name) {
			return true
		}
		info, err := os.Lstat(s.disk.path(name))
		if err != nil || s.changed[name] {
			return false
		}
		_, holdsBlobs := s.folders()[name]
		return holdsBlobs || info.IsDir() || s.disk.Tracking(name) == Untracked
	}
	return &wider
}

// absolute starts from the real working folder, as the system does with "..".
func absolute(file string) string {
	if filepath.IsAbs(file) {
		return filepath.Clean(file)
	}
	working, _ := os.Getwd()
	if resolved, err := filepath.EvalSymlinks(working); err == nil {
		working = resolved
	}
	return filepath.Join(working, file)
}

// Name is a path of the disk as the tree would name it. It starts with ".." if it lies outside.
func (o Overlay) Name(file string) string {
	file = absolute(file)
	if o.disk == nil {
		return filepath.ToSlash(file)
	}
	name, err := filepath.Rel(o.disk.base, file)
	if err != nil || !filepath.IsLocal(name) {
		// The path may reach the tree through a link.
		if folder, failed := filepath.EvalSymlinks(filepath.Dir(file)); failed == nil {
			name, err = filepath.Rel(o.disk.base, filepath.Join(folder, filepath.Base(file)))
		}
	}
	if err != nil {
		return filepath.ToSlash(file)
	}
	return filepath.ToSlash(name)
}

// Path is the inverse of Name.
func (o Overlay) Path(name string) string {
	if o.disk == nil {
		return filepath.FromSlash(name)
	}
	return o.disk.path(name)
}

// locate says from where a path is read, and by which name.
func (o Overlay) locate(file string) (files Tree, name string, inTree bool) {
	if o.tree != nil {
		name = o.Name(file)
		if _, err := o.tree.Resolve(name); filepath.IsLocal(name) && !isOutside(err) {
			return o.tree, name, true
		}
	}
	return NewDisk(absolute(file)), ".", false
}

// Escapes reports whether a path lies outside the repository, or leads there through a link.
func (o Overlay) Escapes(file string) bool {
	_, _, inTree := o.locate(file)
	return o.disk != nil && !inTree && o.disk.leadsOutside(absolute(file))
}

// Stat follows links.
func (o Overlay) Stat(file string) (fs.FileInfo, error) {
	files, name, _ := o.locate(file)
	info, err := files.Stat(name)
	return info, cannotRead(file, err)
}

// Has reports whether there is a file, a folder or a link at a path, even a broken one.
func (o Overlay) Has(file string) bool {
	if _, err := o.Stat(file); err == nil {
		return true
	}
	files, folder, _ := o.locate(filepath.Dir(file))
	entries, _ := files.ReadDir(folder)
	for _, entry := range entries {
		if entry.Name() == filepath.Base(file) {
			return true
		}
	}
	return false
}

// Read returns the bytes of a regular file.
func (o Overlay) Read(file string, limit int64) (string, error) {
	files, name, _ := o.locate(file)
	info, err := files.Stat(name)
	if err != nil {
		return "", cannotRead(file, err)
	}
	if !info.Mode().IsRegular() {
		// Reading a FIFO would block.
		return "", cannotRead(file, errors.New("not a regular file"))
	}
	raw, err := Read(files, name, limit, 0)
	return raw, cannotRead(file, err)
}

// Text returns a file decoded, if it is no larger than one document may be.
func (o Overlay) Text(file string) (string, error) {
	raw, err := o.Read(file, source.MaxDocumentBytes)
	return source.Decode(raw), err
}

// Files lists the wanted files below a folder, in order, or else the one file that root is. It enters no
// linked folder below the root. A wanted link may not lead from inside the repository to the outside.
func (o Overlay) Files(root string, wanted func(file string) bool) ([]string, error) {
	info, err := o.Stat(root)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() {
		return []string{root}, nil
	}
	files, folder, _ := o.locate(root)
	entries, err := files.ReadDir(folder)
	if err != nil {
		return nil, cannotRead(root, err)
	}
	var found []string
	for _, entry := range entries {
		file := filepath.Join(root, entry.Name())
		switch {
		case entry.Name() == ".git":
		case entry.IsDir():
			below, err := o.Files(file, wanted)
			if err != nil {
				return nil, err
			}
			found = append(found, below...)
		case !wanted(file):
		case entry.Type()&fs.ModeSymlink != 0 && o.Escapes(file) && !o.Escapes(root):
			return nil, fmt.Errorf("the link %q leads %w", filepath.ToSlash(file), ErrOutside)
		default:
			found = append(found, file)
		}
	}
	return found, nil
}

// cannotRead replaces the absolute path that the file system puts in its errors.
func cannotRead(file string, err error) error {
	if err == nil {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("cannot read %q: %w", file, err)
}
