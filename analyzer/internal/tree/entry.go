package tree

import (
	"io"
	"io/fs"
	"path"
	"time"
)

// entry is the fs.FileInfo and the fs.DirEntry of a file or folder of a snapshot.
type entry struct {
	snapshot *Snapshot
	path     string
	kind     fs.FileMode
	// size is nil unless the file is open. A walk never asks for it.
	size *int64
}

func (e *entry) Name() string               { return path.Base(e.path) }
func (e *entry) Type() fs.FileMode          { return e.kind }
func (e *entry) Mode() fs.FileMode          { return e.kind | 0o555 }
func (e *entry) ModTime() time.Time         { return time.Time{} }
func (e *entry) IsDir() bool                { return e.kind.IsDir() }
func (e *entry) Info() (fs.FileInfo, error) { return e, nil }
func (e *entry) Sys() any                   { return nil }

func (e *entry) Size() (size int64) {
	if e.size != nil {
		return *e.size
	}
	if _, isBlob := e.snapshot.blobs[e.path]; isBlob && !e.IsDir() {
		_, size, _ = e.snapshot.content(e.path)
	}
	return size
}

type openBlob struct {
	io.Reader
	text string
	info *entry
}

func (b openBlob) Stat() (fs.FileInfo, error) { return b.info, nil }
func (b openBlob) Close() error               { return nil }
