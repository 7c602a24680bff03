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
	_, _ = io.WriteString(hash, text)
	return hex.EncodeToString(hash.Sum(nil)) == b.hash
}

// content returns a blob as Repository.read does. Most blobs are on the disk too, where they
// can be had sooner than from git, and many at once.
func (s *Snapshot) content(name string) (text string, size int64, err error) {
	const largestOnDisk = 8 << 20
	stored := s.blobs[name]
	if info, err := os.Lstat(s.disk.path(name)); err == nil && info.Mode().IsRegular() {
		if text, err := Read(s.disk, name, largestOnDisk, 0); err == nil {
			if stored.holds(text) {
				return text, int64(len(text)), nil
			}
			// On Windows, git checks text out with other line ends than it stores.
			if plain := strings.ReplaceAll(text, "\r\n", "\n"); len(plain) < len(text) && stored.holds(plain) {
				return plain, int64(len(plain)), nil
			}
		}
	}
	return s.repository.read(stored.hash)
}
