package remote

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// The store's form on the disk does not depend on the build of klint, so that copies outlast an upgrade.
const (
	storeFolder = "sources"
	// contentFolder holds each copy under its digest.
	contentFolder = "content-v1"
	// recordsFolder holds, for each source, the record of its last fetch.
	recordsFolder = "records-v1"
	// stagingFolder holds downloads until they are whole.
	stagingFolder = "staging-v1"
)

// abandonedAfter is when a staged download is taken for that of a run that was killed.
const abandonedAfter = 24 * time.Hour

// Store holds the copies of sources. A nil Store holds none. It is safe for concurrent use, also by several processes.
type Store struct {
	folder  string
	mirrors Mirrors
}

// record is the outcome of a fetch. It has no digest if the server said that there is no such source.
type record struct {
	Digest  string `json:"digest,omitempty"`
	Version string `json:"version,omitempty"`
}

// Open takes the cache's folder. It returns nil for an empty one.
func Open(root string) *Store {
	if root == "" {
		return nil
	}
	return &Store{folder: filepath.Join(root, storeFolder)}
}

// Through returns the store as a repository with these mirrors sees it. A copy is filed under the address that was
// really asked, or else a pull request that names a mirror could plant a chart for everyone who shares the cache.
func (s *Store) Through(mirrors Mirrors) *Store {
	if s == nil {
		return nil
	}
	return &Store{folder: s.folder, mirrors: mirrors}
}

// Lookup returns the copy that the last fetch of a source made.
func (s *Store) Lookup(source Source) (Copy, bool) {
	last, found := s.read(source)
	if !found || last.Digest == "" {
		return Copy{}, false
	}
	path := s.contentPath(source.Kind, last.Digest)
	if _, err := os.Stat(path); err != nil {
		return Copy{}, false
	}
	return Copy{Path: path, Digest: last.Digest, Version: last.Version}, true
}

// Lacks reports whether a fetch may bring something new: there is no copy, and no server has said that none exists.
func (s *Store) Lacks(source Source) bool {
	if last, found := s.read(source); found && last.Digest == "" {
		return !source.Optional
	}
	_, found := s.Lookup(source)
	return !found
}

// Stage makes a folder for a download, on the store's own disk. The caller removes it.
func (s *Store) Stage() (string, error) {
	staging := filepath.Join(s.folder, stagingFolder)
	if err := os.MkdirAll(staging, 0o700); err != nil {
		return "", err
	}
	entries, _ := os.ReadDir(staging)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.RemoveAll(filepath.Join(staging, entry.Name()))
		}
	}
	return os.MkdirTemp(staging, "")
}

// Keep moves a whole copy from a folder of Stage into the store, and makes it the source's.
// The zero Copy records that the source does not exist.
func (s *Store) Keep(source Source, staged Copy) error {
	if staged.Digest != "" {
		path := s.contentPath(source.Kind, staged.Digest)
		if err := moveInto(staged.Path, path); err != nil {
			// Another fetch may have brought the same content first.
			if _, absent := os.Stat(path); absent != nil {
				return err
			}
		}
	}
	folder, err := s.Stage()
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	text, err := json.Marshal(record{Digest: staged.Digest, Version: staged.Version})
	if err != nil {
		return err
	}
	file := filepath.Join(folder, "record")
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return err
	}
	return moveInto(file, s.recordPath(source))
}

// Clean removes every copy, and nothing that klint has not made.
func (s *Store) Clean() (err error) {
	for _, name := range []string{recordsFolder, contentFolder, stagingFolder} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(s.folder, name)))
	}
	return err
}

func moveInto(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	return os.Rename(from, to)
}

// read takes a damaged record for none, which the next fetch mends.
func (s *Store) read(source Source) (last record, found bool) {
	if s == nil {
		return record{}, false
	}
	text, err := os.ReadFile(s.recordPath(source))
	if err != nil {
		return record{}, false
	}
	err = json.Unmarshal(text, &last)
	return last, err == nil
}

// recordPath is a digest, since an address may hold a login.
func (s *Store) recordPath(source Source) string {
	name := hashed(fmt.Sprintf("%d %q %q %t %q %q %t",
		source.Kind, s.mirrors.Apply(source.URL), source.Version, source.IsRange, source.Filter, source.MediaType, source.Insecure))
	return filepath.Join(s.folder, recordsFolder, name+".json")
}

// contentPath goes by the kind too, as one archive is kept packed for a chart and unpacked for an artifact.
func (s *Store) contentPath(kind Kind, digest string) string {
	name := hashed(fmt.Sprintf("%d %s", kind, digest))
	if kind == Chart {
		name += ".tgz"
	}
	return filepath.Join(s.folder, contentFolder, name)
}

func hashed(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
