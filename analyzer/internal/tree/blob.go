package tree

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"strconv"
	"strings"
)

// blob is one file in git.
type blob struct {
	mode, hash string
	// repository holds its content.
	repository *Repository
}

// Git's modes, beside those of regular files.
const (
	linkMode      = "120000"
	submoduleMode = "160000"
	absentMode    = "000000"
)

func (b blob) isRegular() bool { return strings.HasPrefix(b.mode, "100") }

// holds reports whether the blob has this content.
func (b blob) holds(text string) bool {
	hash := sha1.New()
	if len(b.hash) == 2*sha256.Size {
		hash = sha256.New()
	}
	_, _ = io.WriteString(hash, "blob "+strconv.Itoa(len(text))+"\x00")
	_ = pour(hash, strings.NewReader(text))
	return hex.EncodeToString(hash.Sum(nil)) == b.hash
}

// content returns a file as a checkout would have it, or else its Git LFS pointer.
func (s *Snapshot) content(name string) (text string, size int64, err error) {
	text, size, err = s.stored(name)
	if pointer, isPointer := parseLFSPointer(text); isPointer {
		if content, found := s.lfsContent(name, pointer); found {
			return content, pointer.size, nil
		}
	}
	return text, size, err
}

// stored returns a blob as Repository.read does. Most blobs are on the disk too, where they
// can be had sooner than from git, and many at once.
func (s *Snapshot) stored(name string) (text string, size int64, err error) {
	stored := s.blobs[name]
	if text = s.disk.readSmall(name); !stored.holds(text) {
		// On Windows, git checks text out with other line ends than it stores.
		if text = strings.ReplaceAll(text, "\r\n", "\n"); !stored.holds(text) {
			return stored.repository.read(stored.hash)
		}
	}
	return text, int64(len(text)), nil
}

// readSmall returns nothing for a link, for a large file, and for one that it cannot read.
func (d *Disk) readSmall(name string) string {
	const largest = 8 << 20
	info, err := os.Lstat(d.path(name))
	if err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return ""
	}
	file, err := d.Open(name)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	text, _ := readAll(io.LimitReader(file, info.Size()), info.Size())
	return text
}
