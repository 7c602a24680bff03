package tree

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
)

// Change is two trees, and how they differ.
type Change struct {
	// Before is After with the change undone. So what git does not track, or holds in another
	// form than the disk, is the same in both.
	Before, After Tree
	// Files holds, sorted, each name that was added, edited or removed.
	Files []string
	// Renamed gives the later name of a file by its earlier one.
	Renamed        map[string]string
	Added, Removed map[string]bool
	// Unfetched lists the submodules that the change moves, and for which this clone lacks a side's commit.
	// Such a side has an empty folder there.
	Unfetched []string
	// Merged is the change from the other branch, while a merge waits to be committed. It has a
	// Merged of its own if several branches are merged at once.
	Merged *Change
	// Published is set for the index. It returns the change from where HEAD left the default branch of origin, or nil
	// if that is HEAD itself or is not known.
	Published func() (*Change, error)
}

// Staged is the change from HEAD, or before the first commit from nothing, to the index.
func (r *Repository) Staged() (*Change, error) {
	list := start(r.staged)
	merging := start(func() ([]string, error) { return r.mergeHeads(), nil })
	edits, failure := r.recordedEdits("--cached")
	heads, _ := merging()
	index, err := list()
	if err = cmp.Or(err, failure); err != nil {
		return nil, err
	}
	change := r.undo(index, edits)
	change.Published = func() (*Change, error) { return r.sincePublished(index) }
	last := change
	for _, head := range heads {
		if edits, err = r.recordedEdits("--cached", head); err != nil {
			return nil, err
		}
		last.Merged = r.undo(index, edits)
		last = last.Merged
	}
	return change, nil
}

func (r *Repository) sincePublished(index *Snapshot) (*Change, error) {
	// Without a remote, or with a clone too shallow to tell, both are empty or the base is.
	base, _ := r.output("merge-base", "refs/remotes/origin/HEAD", "HEAD")
	head, _ := r.commit("HEAD")
	if base == "" || base == head {
		return nil, nil
	}
	edits, err := r.recordedEdits("--cached", base)
	if err != nil {
		return nil, err
	}
	return r.undo(index, edits), nil
}

// mergeHeads lists the commits that are being merged into HEAD. The hook pre-merge-commit runs before
// git writes MERGE_HEAD, but its environment has a variable GITHEAD_<hash> for each of them.
func (r *Repository) mergeHeads() (commits []string) {
	heads := []string{"MERGE_HEAD"}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if hash, found := strings.CutPrefix(name, "GITHEAD_"); found {
			heads = append(heads, hash)
		}
	}
	for _, head := range heads {
		if commit, err := r.commit(head); err == nil {
			commits = append(commits, commit)
		}
	}
	slices.Sort(commits)
	return slices.Compact(commits)
}

// Untracked returns those of the files that git does not track, be they ignored or not.
func (r *Repository) Untracked(files []string) ([]string, error) {
	if len(files) == 0 {
		return nil, nil
	}
	arguments := []string{"ls-files", "--others", "-z", "--"}
	for _, name := range files {
		arguments = append(arguments, ":(literal)"+r.prefix+name)
	}
	untracked, err := r.records(arguments...)
	for i, name := range untracked {
		untracked[i] = strings.TrimPrefix(name, r.prefix)
	}
	return untracked, err
}

// start does work in the background, and returns a function that waits for it.
func start[Result any](work func() (Result, error)) func() (Result, error) {
	wait := sync.OnceValues(work)
	go func() { _, _ = wait() }()
	return wait
}

// Since is the change from where HEAD left a revision, to the working tree.
func (r *Repository) Since(revision string) (*Change, error) {
	base, err := r.mergeBase(revision, "HEAD")
	if err != nil {
		return nil, err
	}
	edits, index, err := r.workingEdits(base)
	if err != nil {
		return nil, err
	}
	working := r.working(index)
	change := r.undo(working, edits)
	if len(working.blobs) == 0 {
		change.After = r.disk
	}
	return change, nil
}

// Between is the change from where one revision left another, to that revision.
func (r *Repository) Between(from, to string) (*Change, error) {
	base, err := r.mergeBase(from, to)
	if err != nil {
		return nil, err
	}
	if to, err = r.commit(to); err != nil {
		return nil, err
	}
	blobs := map[string]blob{}
	if err := r.addCommit(blobs, to); err != nil {
		return nil, err
	}
	edits, err := r.recordedEdits(base, to)
	if err != nil {
		return nil, err
	}
	return r.undo(r.snapshot(blobs, isGitFolder), edits), nil
}

func (r *Repository) emptyTree() (string, error) {
	return r.output("hash-object", "-t", "tree", "--stdin")
}

func (r *Repository) commit(revision string) (string, error) {
	return r.output("rev-parse", "--verify", "--end-of-options", revision+"^{commit}")
}

const fetchMore = "this clone is shallow: fetch more history with `git fetch --unshallow`, or `fetch-depth: 0` in GitHub Actions"

// mergeBase is the empty tree where the revision stands for what came before the first commit.
func (r *Repository) mergeBase(revision, head string) (string, error) {
	shallow, err := r.output("rev-parse", "--is-shallow-repository")
	if err != nil {
		return "", err
	}
	to, noHead := r.commit(head)
	from, unknown := r.commit(revision)
	// CI systems give zeros for the commit before a new branch.
	const shortestHash = 40
	zeros := len(revision) >= shortestHash && strings.Trim(revision, "0") == ""
	beforeFirst := unknown != nil && shallow != "true" && slices.Contains([]string{"HEAD~", "HEAD~1", "HEAD^", "HEAD^1"}, revision)
	switch {
	case noHead != nil && head != "HEAD":
		return "", fmt.Errorf("git knows no revision %q", head)
	case noHead != nil || zeros || beforeFirst:
		return r.emptyTree()
	case unknown != nil && shallow == "true":
		return "", fmt.Errorf("git knows no revision %q, and %s", revision, fetchMore)
	case unknown != nil:
		return "", fmt.Errorf("git knows no revision %q; a branch of the remote must be fetched first", revision)
	}
	base, err := r.output("merge-base", from, to)
	switch {
	case err != nil && shallow == "true":
		return "", fmt.Errorf("%q and %s have no commit in common here, as %s", revision, head, fetchMore)
	case err != nil:
		return "", fmt.Errorf("%q and %s have no commit in common", revision, head)
	}
	return base, nil
}

// undo makes the change that leads to a tree by these edits.
func (r *Repository) undo(later *Snapshot, edits []edit) *Change {
	c := &Change{Renamed: map[string]string{}, Added: map[string]bool{}, Removed: map[string]bool{}}
	earlier := maps.Clone(later.blobs)
	changed := map[string]bool{}
	for _, edited := range edits {
		changed[edited.name] = true
		if edited.unfetched {
			c.Unfetched = append(c.Unfetched, edited.name)
		}
		if edited.before.mode == absentMode {
			c.Added[edited.name] = true
			delete(earlier, edited.name)
			continue
		}
		earlier[edited.name] = edited.before
		c.Removed[edited.name] = edited.after.mode == absentMode
		if edited.renamedTo != "" {
			c.Renamed[edited.name] = edited.renamedTo
		}
	}
	c.Files = slices.Sorted(maps.Keys(changed))
	before := r.snapshot(earlier, func(name string) bool { return !c.Added[name] && later.onDisk(name) })
	before.changed = changed
	after := *later
	after.changed = changed
	c.Before, c.After = before, &after
	return c
}
