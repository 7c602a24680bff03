// Package tree is the one way to read files: from the disk, from git's index, or from a revision.
package tree

import (
	"errors"
	"io"
	"io/fs"
	"strings"
	"sync"
)

// Tree is a file system whose methods follow symbolic links.
type Tree interface {
	fs.StatFS
	fs.ReadDirFS
	// Resolve returns the name with all links followed, or ErrOutside if that leaves the tree's roots.
	Resolve(name string) (string, error)
	// Escapes reports whether a name is a link out of the repository, which only the user may name. The
	// repository ends at git's top folder, which may lie above the roots, or else at the roots.
	Escapes(name string) bool
	// Tracking tells whether git tracks a file, or any file below a folder.
	Tracking(name string) Tracking
	// Refs tells the remotes, branches and tags of the repository that holds a folder.
	Refs(folder string) Refs
	// Checkout returns the disk that a snapshot leaves its untracked files to. It is nil for the disk itself.
	Checkout() Tree
}

var (
	// ErrOutside is for a path that leaves the tree, by ".." or by a link.
	ErrOutside = errors.New("outside the repository")
	// ErrTooLarge comes with the start of the content, to tell what kind of file it is.
	ErrTooLarge = errors.New("too large")
)

func isOutside(err error) bool { return errors.Is(err, ErrOutside) }

// Read returns a file's bytes. Past the limit it returns only the first head bytes, with ErrTooLarge.
func Read(files fs.FS, name string, limit, head int64) (string, error) {
	file, err := files.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	if info.Size() > limit {
		text, err := readAll(io.LimitReader(file, head), head)
		return text, errors.Join(err, ErrTooLarge)
	}
	if stored, isBlob := file.(openBlob); isBlob {
		return stored.text, nil
	}
	return ReadStream(file, info.Size(), limit, head)
}

// ReadStream is Read for a reader whose size is only expected.
func ReadStream(reader io.Reader, expected, limit, head int64) (string, error) {
	text, err := readAll(io.LimitReader(reader, limit+1), expected)
	if err == nil && int64(len(text)) > limit {
		return strings.Clone(text[:min(head, limit)]), ErrTooLarge
	}
	return text, err
}

func readAll(reader io.Reader, expected int64) (string, error) {
	var text strings.Builder
	text.Grow(int(expected))
	err := pour(&text, reader)
	return text.String(), err
}

var buffers = sync.Pool{New: func() any { return new([32 << 10]byte) }}

// pour is io.Copy without a new buffer, or a copy of the whole text, for each of many files.
func pour(to io.Writer, from io.Reader) error {
	buffer := buffers.Get().(*[32 << 10]byte)
	defer buffers.Put(buffer)
	_, err := io.CopyBuffer(to, struct{ io.Reader }{from}, buffer[:])
	return err
}

// Within reports whether a path is the folder itself or lies below it.
func Within(name, folder string) bool {
	return folder == "." || strings.HasPrefix(name, folder) && (len(name) == len(folder) || name[len(folder)] == '/')
}

// Relative is the path from a folder to what lies below it.
func Relative(name, folder string) string { return strings.TrimPrefix(name, folder+"/") }

// SharedFolders counts the steps with which two paths both start.
func SharedFolders(a, b string) (shared int) {
	these, those := strings.Split(a, "/"), strings.Split(b, "/")
	for shared < min(len(these), len(those)) && these[shared] == those[shared] {
		shared++
	}
	return shared
}
