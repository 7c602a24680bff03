package tree

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"strings"
	"sync"
)

// Tracking is what git's index says of a file, or of the files below a folder.
type Tracking int

// A folder has the highest Tracking of its files.
const (
	// Untracked also stands for what cannot be known, since git is not installed or refuses the repository.
	Untracked Tracking = iota
	// Sparse is for what git tracks, and a sparse checkout leaves off the disk.
	Sparse
	// Tracked is for all else that git tracks.
	Tracked
)

// indexEntry is one line of git's index. Its name starts at the top of the repository.
type indexEntry struct {
	name string
	blob
	sparse, conflicted bool
}

// readIndex reads records of the form "TAG MODE HASH STAGE\tNAME".
func (r *Repository) readIndex() ([]indexEntry, error) {
	records, err := r.records("ls-files", "-t", "--stage", "-z")
	if err != nil {
		return nil, err
	}
	entries := make([]indexEntry, len(records))
	for i, record := range records {
		details, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(details)
		if len(fields) != 4 {
			return nil, fmt.Errorf("git ls-files gave a record that klint cannot read: %q", record)
		}
		entries[i] = indexEntry{
			name: name, blob: blob{fields[1], fields[2], r},
			sparse: fields[0] == "S", conflicted: fields[3] != "0",
		}
	}
	return entries, nil
}

// Tracking implements Tree. Git runs once for each repository, and only when the first question comes.
func (d *Disk) Tracking(name string) Tracking {
	top, found := RepositoryTop(d.path(path.Dir(name)))
	if !found {
		return Untracked
	}
	inside, err := filepath.Rel(top, d.path(name))
	if err != nil {
		return Untracked
	}
	index, _ := d.indexes.LoadOrStore(top, sync.OnceValue(func() map[string]Tracking { return d.readTracking(top) }))
	return index.(func() map[string]Tracking)()[filepath.ToSlash(inside)]
}

func (d *Disk) readTracking(top string) map[string]Tracking {
	outermost, _ := RepositoryTop(d.base)
	repository := &Repository{ctx: context.Background(), top: top, nested: top != outermost}
	// A run must work without git. It then lists what .gitignore matches among the skipped.
	entries, _ := repository.readIndex()
	tracking := make(map[string]Tracking, len(entries))
	for _, entry := range entries {
		state := Tracked
		if entry.sparse {
			state = Sparse
		}
		for name := entry.name; name != "." && tracking[name] < state; name = path.Dir(name) {
			tracking[name] = state
		}
	}
	return tracking
}

// Tracking implements Tree.
func (s *Snapshot) Tracking(name string) Tracking {
	_, isBlob := s.blobs[name]
	_, isFolder := s.folders()[name]
	if isBlob || isFolder {
		return Tracked
	}
	tracking := s.disk.Tracking(name)
	if tracking == Tracked && !s.onDisk(name) {
		return Untracked
	}
	return tracking
}

// unfetched returns the blobs of a revision that a partial clone has not fetched.
func (r *Repository) unfetched(revision string) map[string]bool {
	// Before the first commit there is no revision, and nothing to fetch.
	listed, _ := r.output("rev-list", "--objects", "--no-walk", "--missing=print", "--quiet", revision)
	hashes := map[string]bool{}
	for line := range strings.FieldsSeq(listed) {
		if hash, isMissing := strings.CutPrefix(line, "?"); isMissing {
			hashes[hash] = true
		}
	}
	return hashes
}
