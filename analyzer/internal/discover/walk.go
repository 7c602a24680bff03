package discover

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// vendored folders hold other people's files, or a tool's own.
var vendored = []string{".git", "node_modules", "vendor", ".terraform"}

// maxContextFolders bounds the walk around a named file that is in no repository, whose folder may be a whole home.
const maxContextFolders = 2000

// Listing is what a walk found.
type Listing struct {
	// Files are sorted, and hold each regular file once however many links lead to it.
	Files   []string
	Skipped []finding.Skip
}

type walker struct {
	ctx     context.Context
	tree    tree.Tree
	ignored func(string) bool
	paths   []string
	listing Listing
	links   []string
	entered map[string]bool
	// context counts the folders entered outside the named paths.
	context int
}

// Walk lists the files below the roots. It leaves out vendored folders, test inputs, and what
// .gitignore and ignored exclude, but for the paths that the user named.
func Walk(ctx context.Context, files tree.Tree, roots, paths []string, ignored func(string) bool) (Listing, error) {
	w := walker{ctx: ctx, tree: files, ignored: ignored, paths: paths, entered: map[string]bool{}}
	for _, root := range roots {
		if _, err := files.Stat(path.Join(root, ".git")); err == nil {
			w.context = -1 << 30
		}
		w.enter(root)
	}
	for _, name := range paths {
		info, err := files.Stat(name)
		switch {
		case err != nil:
			// The path was checked on the disk, and an earlier revision may lack it.
		case !info.IsDir():
			w.listing.Files = append(w.listing.Files, name)
		default:
			if _, err := files.ReadDir(name); err != nil {
				return Listing{}, fmt.Errorf("cannot read %q: %w", name, Cause(err))
			}
			w.enter(name)
		}
	}
	slices.Sort(w.listing.Files)
	w.listing.Files = slices.Compact(w.listing.Files)
	w.followLinks()
	return w.listing, ctx.Err()
}

// folder waits to be read, under the ignore patterns of the folders above it.
type folder struct {
	name    string
	ignores ignoreList
}

// content is what one folder adds to a walk.
type content struct {
	Listing
	links   []string
	folders []folder
}

// enter reads a folder and those below it, one level at a time.
func (w *walker) enter(top string) {
	for level := []folder{{name: top}}; len(level) > 0; {
		contents, _ := parallel.Map(w.ctx, slices.DeleteFunc(level, func(f folder) bool { return !w.admit(f.name) }), w.read)
		level = nil
		for _, read := range contents {
			w.listing.Files, w.listing.Skipped = append(w.listing.Files, read.Files...), append(w.listing.Skipped, read.Skipped...)
			w.links, level = append(w.links, read.links...), append(level, read.folders...)
		}
	}
}

func (w *walker) admit(name string) bool {
	if w.entered[name] {
		return false
	}
	if !Covers(w.paths, name) {
		if w.context++; w.context > maxContextFolders {
			return false
		}
	}
	w.entered[name] = true
	return true
}

func (w *walker) read(f folder) (read content) {
	entries, err := w.tree.ReadDir(f.name)
	if err != nil {
		read.Skipped = []finding.Skip{Unreadable(f.name, err)}
		return read
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".gitignore" && entry.Type().IsRegular() }) {
		f.ignores = f.ignores.with(w.tree, f.name)
	}
	for _, entry := range entries {
		name := path.Join(f.name, entry.Name())
		switch {
		case f.ignores.excludes(name, entry.IsDir()), w.ignored != nil && w.ignored(name):
		case entry.IsDir() && holdsTestInputs(name) && !slices.ContainsFunc(w.paths, func(named string) bool { return tree.Within(named, name) }):
			read.Skipped = append(read.Skipped, finding.Skip{File: name, Reason: "a folder of test inputs; name it to check it"})
		case entry.IsDir():
			if !slices.Contains(vendored, entry.Name()) {
				read.folders = append(read.folders, folder{name, f.ignores})
			}
		case entry.Type().IsRegular():
			read.Files = append(read.Files, name)
		case entry.Type()&fs.ModeSymlink != 0:
			read.links = append(read.links, name)
		}
	}
	return read
}

// followLinks adds each link to a regular file that is not listed under another name.
func (w *walker) followLinks() {
	listed := func(name string) bool {
		_, found := slices.BinarySearch(w.listing.Files, name)
		return found
	}
	var added, replaced []string
	seen := map[string]bool{}
	slices.Sort(w.links)
	for _, link := range w.links {
		if info, err := w.tree.Stat(link); err != nil || !info.Mode().IsRegular() {
			continue
		}
		target, err := w.tree.Resolve(link)
		switch {
		case err != nil:
			target = link
		case listed(link) && Covers(w.paths, target), listed(link) && seen[target]:
			replaced = append(replaced, link)
		case listed(target) && Covers(w.paths, link) && !Covers(w.paths, target):
			replaced = append(replaced, target)
		case listed(target) && path.Ext(target) == path.Ext(link):
			continue
		}
		if !seen[target] && !listed(link) {
			added = append(added, link)
		}
		seen[target] = true
	}
	w.listing.Files = append(slices.DeleteFunc(w.listing.Files, func(name string) bool { return slices.Contains(replaced, name) }), added...)
	slices.Sort(w.listing.Files)
}

// Covers reports whether a name is one of the paths, which are sorted, or lies below one.
func Covers(paths []string, name string) bool {
	has := func(named string) bool {
		_, found := slices.BinarySearch(paths, named)
		return found
	}
	for end := len(name); end > 0; end = strings.LastIndexByte(name[:end], '/') {
		if has(name[:end]) {
			return true
		}
	}
	return has(".")
}

// Unreadable is the skip for a file or folder that cannot be opened.
func Unreadable(name string, err error) finding.Skip {
	return finding.Skip{File: name, Reason: "cannot be read: " + Cause(err).Error(), Loud: true}
}
