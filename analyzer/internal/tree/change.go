package tree

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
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
	// Merged is the change from the other branch, while a merge waits to be committed.
	Merged *Change
}

// Staged is the change from HEAD, or before the first commit from nothing, to the index.
func (r *Repository) Staged() (*Change, error) {
	list := start(func() (*Snapshot, error) { return r.list("ls-files", "--stage", "-z") })
	merging := start(func() (string, error) { return r.commit("MERGE_HEAD") })
	edits, failure := r.diff("--cached")
	other, _ := merging()
	index, err := list()
	if err = cmp.Or(err, failure); err != nil {
		return nil, err
	}
	change, err := r.change(index, nil, edits)
	if err == nil && other != "" {
		change.Merged, err = r.changeFrom(index, nil, "--cached", other)
	}
	return change, err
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
	untracked, err := r.records("ls-files", "--others", "--exclude-standard", "-z")
	if err != nil {
		return nil, err
	}
	return r.changeFrom(r.snapshot(nil, func(string) bool { return true }), untracked, base)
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
	after, err := r.list("ls-tree", "-r", "-z", to)
	if err != nil {
		return nil, err
	}
	return r.changeFrom(after, nil, base, to)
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
		return r.output("hash-object", "-t", "tree", "--stdin")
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

// list reads "MODE HASH STAGE\tNAME" of the index, or "MODE TYPE HASH\tNAME" of a revision.
func (r *Repository) list(arguments ...string) (*Snapshot, error) {
	records, err := r.records(arguments...)
	if err != nil {
		return nil, err
	}
	blobs := make(map[string]blob, len(records))
	var submodules []string
	for _, record := range records {
		details, name, _ := strings.Cut(record, "\t")
		fields := strings.Fields(details)
		name, inside := strings.CutPrefix(name, r.prefix)
		if !inside || len(fields) != 3 {
			continue
		}
		stored := blob{fields[0], fields[2]}
		if arguments[0] == "ls-files" {
			if stored.hash = fields[1]; fields[2] != "0" {
				return nil, fmt.Errorf("cannot check the staged change: %q has a merge conflict", name)
			}
		}
		if blobs[name] = stored; stored.mode == submoduleMode {
			submodules = append(submodules, name)
		}
	}
	// The repository has none of a submodule's files, which other files may need.
	return r.snapshot(blobs, func(name string) bool {
		return path.Base(name) == ".git" || slices.ContainsFunc(submodules, func(folder string) bool { return Within(name, folder) })
	}), nil
}

// diff is the one command that looks into the files of the disk.
func (r *Repository) diff(compared ...string) ([]string, error) {
	filters, err := r.filters()
	if err != nil {
		return nil, err
	}
	output, err := r.outputWith(filters, slices.Concat([]string{
		"diff", "--raw", "-z", "--no-abbrev", "--find-renames", "--no-relative", "--no-ext-diff", "--no-textconv", "--ignore-submodules=all",
	}, compared, []string{"--"})...)
	return splitRecords(output), err
}

func (r *Repository) changeFrom(after *Snapshot, untracked []string, compared ...string) (*Change, error) {
	records, err := r.diff(compared...)
	if err != nil {
		return nil, err
	}
	return r.change(after, untracked, records)
}

// change undoes a diff. Its records are ":OLDMODE NEWMODE OLDHASH NEWHASH STATUS" and a name, or two for a rename.
func (r *Repository) change(after *Snapshot, untracked, records []string) (*Change, error) {
	c := &Change{After: after, Renamed: map[string]string{}, Added: map[string]bool{}, Removed: map[string]bool{}}
	if after.blobs == nil {
		c.After = r.disk
	}
	earlier := make(map[string]blob, len(after.blobs))
	maps.Copy(earlier, after.blobs)
	add := func(name string) {
		if name, inside := strings.CutPrefix(name, r.prefix); inside {
			c.Files, c.Added[name] = append(c.Files, name), true
			delete(earlier, name)
		}
	}
	for _, name := range untracked {
		add(strings.TrimSuffix(name, "/"))
	}
	for len(records) > 0 {
		fields := strings.Fields(strings.TrimPrefix(records[0], ":"))
		renamed := len(fields) == 5 && fields[4][0] == 'R'
		if len(fields) != 5 || len(records) < 2 || renamed && len(records) < 3 {
			return nil, errors.New("git diff gave a record that klint cannot read")
		}
		name, inside := strings.CutPrefix(records[1], r.prefix)
		if fields[0] == absentMode {
			add(records[1])
		} else if inside {
			c.Files, earlier[name], c.Removed[name] = append(c.Files, name), blob{fields[0], fields[2]}, renamed || fields[1] == absentMode
		}
		if records = records[2:]; renamed {
			add(records[0])
			c.Renamed[name], records = strings.TrimPrefix(records[0], r.prefix), records[1:]
		}
	}
	slices.Sort(c.Files)
	c.Files = slices.Compact(c.Files)
	c.Before = r.snapshot(earlier, func(name string) bool { return !c.Added[name] && after.onDisk(name) })
	return c, nil
}
