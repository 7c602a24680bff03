package tree

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// edit is one file that differs between two trees.
type edit struct {
	name string
	// before and after have absentMode on the side that lacks the file. The hash of a working file is not known.
	before, after blob
	// renamedTo is the later name of a file that was moved.
	renamedTo string
	// unfetched marks a submodule for which this clone lacks a side's commit.
	unfetched bool
}

var absentBlob = blob{mode: absentMode}

// diff is the one command that looks into the files of the disk. It does not look into submodules.
func (r *Repository) diff(compared ...string) ([]edit, error) {
	filters, err := r.filters()
	if err != nil {
		return nil, err
	}
	output, err := r.outputWith(filters, slices.Concat([]string{
		"diff", "--raw", "-z", "--no-abbrev", "--find-renames", "--no-relative", "--no-ext-diff", "--no-textconv",
		"--ignore-submodules=dirty",
	}, compared, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	return r.parseDiff(splitRecords(output))
}

// parseDiff reads records of the form ":OLDMODE NEWMODE OLDHASH NEWHASH STATUS", each followed by
// a name, or by two for a rename.
func (r *Repository) parseDiff(records []string) (edits []edit, err error) {
	for len(records) > 0 {
		fields := strings.Fields(strings.TrimPrefix(records[0], ":"))
		renamed := len(fields) == 5 && fields[4][0] == 'R'
		if len(fields) != 5 || len(records) < 2 || renamed && len(records) < 3 {
			return nil, errors.New("git diff gave a record that klint cannot read")
		}
		name, inside := r.treeName(records[1])
		edited := edit{name: name, before: blob{fields[0], fields[2], r}, after: blob{fields[1], fields[3], r}}
		records = records[2:]
		if renamed {
			if later, inside := r.treeName(records[0]); inside {
				edits = append(edits, edit{name: later, before: absentBlob, after: edited.after})
				edited.renamedTo = later
			}
			edited.after = absentBlob
			records = records[1:]
		}
		if inside {
			edits = append(edits, edited)
		}
	}
	return edits, nil
}

// recordedEdits compares two trees that git holds, and so the commits that they record for each submodule.
func (r *Repository) recordedEdits(compared ...string) ([]edit, error) {
	edits, err := r.diff(compared...)
	if err != nil {
		return nil, err
	}
	var inner []edit
	for i, edited := range edits {
		submodule := r.submoduleOf(edited)
		if submodule == nil {
			edits[i].unfetched = edited.after.mode == submoduleMode
			continue
		}
		from, hasFrom := submodule.recorded(edited.before)
		to, hasTo := submodule.recorded(edited.after)
		edits[i].unfetched = !hasFrom || !hasTo
		found, err := submodule.recordedEdits(from, to)
		if err != nil {
			return nil, err
		}
		inner = append(inner, found...)
	}
	return append(edits, inner...), nil
}

// workingEdits compares a revision with the disk, in each submodule too. It also returns the index.
func (r *Repository) workingEdits(revision string) ([]edit, []indexEntry, error) {
	readIndex := start(r.readIndex)
	listUntracked := start(func() ([]string, error) {
		return r.records("ls-files", "--others", "--exclude-standard", "-z")
	})
	edits, diffFailure := r.diff(revision)
	index, indexFailure := readIndex()
	untracked, err := listUntracked()
	if err := cmp.Or(diffFailure, indexFailure, err); err != nil {
		return nil, nil, err
	}
	var added []edit
	for _, name := range untracked {
		if name, inside := r.treeName(strings.TrimSuffix(name, "/")); inside {
			added = append(added, edit{name: name, before: absentBlob})
		}
	}
	// A file that git no longer tracks has an edit of each sort, and the later one gives its earlier content.
	edits = append(added, edits...)
	for _, entry := range index {
		if name, inside := r.treeName(entry.name); inside && entry.mode == submoduleMode {
			if edits, err = r.addWorkingSubmodule(edits, name); err != nil {
				return nil, nil, err
			}
		}
	}
	return edits, index, nil
}

func (r *Repository) addWorkingSubmodule(edits []edit, name string) ([]edit, error) {
	submodule := r.submodule(name)
	from := "HEAD"
	if moved := slices.IndexFunc(edits, func(edited edit) bool { return edited.name == name }); moved >= 0 {
		fetched := false
		if submodule != nil {
			from, fetched = submodule.recorded(edits[moved].before)
		}
		edits[moved].unfetched = !fetched
	}
	if submodule == nil {
		return edits, nil
	}
	inner, _, err := submodule.workingEdits(from)
	return append(edits, inner...), err
}

// recorded returns the commit at which a tree has this submodule. It returns the empty tree for a
// side that has no submodule there, and for a commit that was not fetched.
func (r *Repository) recorded(entry blob) (revision string, fetched bool) {
	if entry.mode == submoduleMode {
		if commit, err := r.commit(entry.hash); err == nil {
			return commit, true
		}
	}
	empty, _ := r.emptyTree()
	return empty, entry.mode != submoduleMode
}

func (r *Repository) submoduleOf(edited edit) *Repository {
	if edited.before.mode != submoduleMode && edited.after.mode != submoduleMode {
		return nil
	}
	return r.submodule(edited.name)
}

// submodule opens the repository in a folder of the tree. It is nil for one that is not checked out.
func (r *Repository) submodule(name string) *Repository {
	top := r.disk.path(name)
	if _, err := os.Lstat(filepath.Join(top, ".git")); err != nil || r.disk.Escapes(name) {
		return nil
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.submodules[name] == nil {
		opened := newRepository(r.ctx, r.disk, top)
		opened.nested = true
		opened.mount = name + "/"
		r.submodules[name] = opened
	}
	return r.submodules[name]
}
