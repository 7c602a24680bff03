package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// lfsPointer is what git holds in place of a file that Git LFS stores.
// The format is that of https://github.com/git-lfs/git-lfs/blob/main/docs/spec.md.
type lfsPointer struct {
	digest string
	size   int64
}

// IsLFSPointer reports whether a file's content only stands for one that Git LFS has not fetched.
func IsLFSPointer(content string) bool {
	_, isPointer := parseLFSPointer(content)
	return isPointer
}

func parseLFSPointer(content string) (pointer lfsPointer, isPointer bool) {
	const largest = 1024
	if len(content) >= largest || !strings.HasPrefix(content, "version https://git-lfs.github.com/spec/") {
		return pointer, false
	}
	for line := range strings.Lines(content) {
		switch key, text, _ := strings.Cut(strings.TrimSpace(line), " "); key {
		case "oid":
			pointer.digest = strings.TrimPrefix(text, "sha256:")
		case "size":
			pointer.size, _ = strconv.ParseInt(text, 10, 64)
		}
	}
	digest, err := hex.DecodeString(pointer.digest)
	return pointer, err == nil && len(digest) == sha256.Size
}

// lfsContent looks for a pointer's content in the working file, then in the store of Git LFS. It runs no filter.
func (s *Snapshot) lfsContent(name string, pointer lfsPointer) (string, bool) {
	if content, matches := pointer.readFrom(s.disk.path(name)); matches {
		return content, true
	}
	gitFolder, err := s.blobs[name].repository.commonFolder()
	if err != nil {
		return "", false
	}
	digest := pointer.digest
	return pointer.readFrom(filepath.Join(gitFolder, "lfs", "objects", digest[:2], digest[2:4], digest))
}

func (p lfsPointer) readFrom(file string) (content string, matches bool) {
	info, err := os.Lstat(file)
	if err != nil || !info.Mode().IsRegular() || info.Size() != p.size {
		return "", false
	}
	content, err = Read(NewDisk(file), ".", source.MaxStateBytes, 0)
	hash := sha256.New()
	_ = pour(hash, strings.NewReader(content))
	return content, err == nil && hex.EncodeToString(hash.Sum(nil)) == p.digest
}
