package tree

import (
	"fmt"
	"os"
	"path"
	"strings"
	"sync"
)

// treeName turns git's name for a file into the tree's. It is false for a file outside the disk's base.
func (r *Repository) treeName(name string) (string, bool) {
	name, inside := strings.CutPrefix(name, r.prefix)
	return r.mount + name, inside
}

// staged lists the index, with each submodule at its recorded commit.
func (r *Repository) staged() (*Snapshot, error) {
	entries, err := r.readIndex()
	if err != nil {
		return nil, err
	}
	blobs := make(map[string]blob, len(entries))
	unfetched := sync.OnceValue(func() map[string]bool { return r.unfetched("HEAD") })
	for _, entry := range entries {
		name, inside := r.treeName(entry.name)
		switch {
		case !inside, entry.sparse && unfetched()[entry.hash]:
		case entry.conflicted:
			return nil, fmt.Errorf("cannot check the staged change: %q has a merge conflict", name)
		default:
			r.addBlob(blobs, name, entry.blob)
		}
	}
	return r.snapshot(blobs, isGitFolder), nil
}

// isGitFolder leaves .git to the disk, since it marks a repository's root.
func isGitFolder(name string) bool { return path.Base(name) == ".git" }

// working is the disk, with the files that a sparse checkout leaves off it.
func (r *Repository) working(index []indexEntry) *Snapshot {
	blobs := map[string]blob{}
	unfetched := sync.OnceValue(func() map[string]bool { return r.unfetched("HEAD") })
	for _, entry := range index {
		name, inside := r.treeName(entry.name)
		if !inside || !entry.sparse || unfetched()[entry.hash] {
			continue
		}
		if _, err := os.Lstat(r.disk.path(name)); err != nil {
			blobs[name] = entry.blob
		}
	}
	return r.snapshot(blobs, func(string) bool { return true })
}

// addCommit adds the files of a commit, from records of the form "MODE TYPE HASH\tNAME".
func (r *Repository) addCommit(blobs map[string]blob, commit string) error {
	records, err := r.records("ls-tree", "-r", "-z", commit)
	for _, record := range records {
		details, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(details)
		if name, inside := r.treeName(name); inside && len(fields) == 3 {
			r.addBlob(blobs, name, blob{fields[0], fields[2], r})
		}
	}
	return err
}

func (r *Repository) addBlob(blobs map[string]blob, name string, stored blob) {
	blobs[name] = stored
	if stored.mode != submoduleMode {
		return
	}
	if submodule := r.submodule(name); submodule != nil {
		// Without that commit the folder stays empty. A change that moves the submodule says so.
		_ = submodule.addCommit(blobs, stored.hash)
	}
}
