package tree

import (
	"io"
	"io/fs"
	"time"
)

// entry is the fs.FileInfo of a file or folder of a snapshot.
type entry struct {
	name string
	kind fs.FileMode
	// size costs a question to git, and a walk never asks for it.
	size func() int64
}

func (e *entry) Name() string       { return e.name }
func (e *entry) Size() int64        { return e.size() }
func (e *entry) Mode() fs.FileMode  { return e.kind | 0o555 }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) IsDir() bool        { return e.kind.IsDir() }
func (e *entry) Sys() any           { return nil }

type openBlob struct {
	io.Reader
	info *entry
}

func (b openBlob) Stat() (fs.FileInfo, error) { return b.info, nil }
func (b openBlob) Close() error               { return nil }
