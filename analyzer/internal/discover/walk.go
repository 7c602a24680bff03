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
var vendored = []string{"node_modules", "vendor", ".terraform"}

// maxContextFolders bounds the walk around a named file that is in no repository, whose folder may be a whole home.
const maxContextFolders = 2000

const (
	// IgnoredByGit is the reason to skip what .gitignore matches and git does not track.
	IgnoredByGit = "ignored by git" + NameIt
	// NameIt ends each reason that does not hold for a path which the user names.
	NameIt     = "; name it to check it"
	notRegular = "not a regular file"
)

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

// Walk lists the files below the roots. It leaves out vendored and linked folders, test inputs, what
// ignored excludes, and what .gitignore excludes and git does not track, but for the paths that the
// user named. Each folder that it leaves out is among the skipped, and so is each such file of input.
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
	// What the walk of a root passed by was read after all if the user named it.
	w.listing.Skipped = slices.DeleteFunc(w.listing.Skipped, func(skip finding.Skip) bool {
		return w.listed(skip.File) || w.entered[skip.File] && !skip.Loud
	})
	return w.listing, ctx.Err()
}

// folder waits to be read, under the ignore patterns of the folders above it.
type folder struct {
	name    string
	ignores ignoreList
	// gitIgnored means that .gitignore matches the folder, so that only its tracked files count.
	gitIgnored bool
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
			w.listing.Files = append(w.listing.Files, read.Files...)
			w.listing.Skipped = append(w.listing.Skipped, read.Skipped...)
			w.links = append(w.links, read.links...)
			level = append(level, read.folders...)
		}
	}
}

func (w *walker) admit(name string) bool {
	if w.entered[name] {
		return false
	}
	if !Covers(w.paths, name) {
		w.context++
		if w.context > maxContextFolders {
			w.skip(name, fmt.Sprintf("past the first %d folders around the named paths", maxContextFolders))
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
	isIgnoreFile := func(entry fs.DirEntry) bool { return entry.Name() == ".gitignore" && entry.Type().IsRegular() }
	if checkout := w.tree.Checkout(); checkout != nil {
		// Only untracked files can be ignored. Those are today's in any tree, and so today's patterns decide.
		f.ignores = f.ignores.with(checkout, f.name)
	} else if slices.ContainsFunc(entries, isIgnoreFile) {
		f.ignores = f.ignores.with(w.tree, f.name)
	}
	for _, entry := range entries {
		name := path.Join(f.name, entry.Name())
		if entry.Name() == ".git" {
			continue
		}
		gitIgnored := f.gitIgnored || f.ignores.excludes(name, entry.IsDir())
		switch reason := w.reasonToSkip(name, entry, gitIgnored); {
		case reason != "":
			if entry.IsDir() || isInputName(name) || w.isLinkedFolder(name, entry) {
				read.Skipped = append(read.Skipped, finding.Skip{File: name, Reason: reason})
			}
		case entry.IsDir():
			read.folders = append(read.folders, folder{name, f.ignores, gitIgnored})
		case entry.Type().IsRegular():
			read.Files = append(read.Files, name)
		case entry.Type()&fs.ModeSymlink != 0:
			read.links = append(read.links, name)
		case isInputName(name):
			read.Skipped = append(read.Skipped, finding.Skip{File: name, Reason: notRegular})
		}
	}
	return read
}

// reasonToSkip is empty for what the walk takes.
func (w *walker) reasonToSkip(name string, entry fs.DirEntry, gitIgnored bool) string {
	leadsToNamed := func(named string) bool { return tree.Within(named, name) }
	switch {
	case w.ignored != nil && w.ignored(name):
		return "ignored by the configuration" + NameIt
	case entry.IsDir() && slices.Contains(vendored, entry.Name()):
		return "a vendored folder" + NameIt
	case gitIgnored && w.tree.Tracking(name) == tree.Untracked:
		return IgnoredByGit
	case entry.IsDir() && holdsTestInputs(name) && !slices.ContainsFunc(w.paths, leadsToNamed):
		return "a folder of test inputs" + NameIt
	}
	return ""
}

func (w *walker) isLinkedFolder(name string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return false
	}
	info, err := w.tree.Stat(name)
	return err == nil && info.IsDir()
}

// isInputName reports whether a file is YAML, JSON or Terraform's, so that users would expect it to be checked.
func isInputName(name string) bool {
	extensions := []string{".yaml", ".yml", ".json", ".tf", ".tofu", ".tfstate"}
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

func (w *walker) skip(name, reason string) {
	w.listing.Skipped = append(w.listing.Skipped, finding.Skip{File: name, Reason: reason})
}

// listed needs the files sorted.
func (w *walker) listed(name string) bool {
	_, found := slices.BinarySearch(w.listing.Files, name)
	return found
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
