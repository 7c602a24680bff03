package build

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing/fstest"

	"helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/klint-dev/klint/analyzer/internal/digest"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/remote"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// A remote source becomes a folder of the workspace, so that every reader takes it as it takes a local one.
// A vendored folder is read where it lies. A fetched copy, and any archive, is mounted under a name that stands
// for its content, so a plan's Files still tell all that decides its output.

// ErrNotFetched is for a source that is neither in the cache nor under sources.
var ErrNotFetched = errors.New("has not been fetched")

// FetchIt is the help for a source that is not at hand.
const FetchIt = "Run `klint fetch`, or name a copy under sources in .klint.yaml."

// Copy is a remote source that is at hand.
type Copy struct {
	// Dir is its folder in the workspace, or its file.
	Dir string
	// Label is how a unit's name calls it. It stays the same when the version changes.
	Label string
	// Archive is the file of the repository that it was unpacked from, if any.
	Archive string
	// IsVendored means that it stands for every version.
	IsVendored bool
}

// sources is what a workspace knows of remote sources.
type sources struct {
	copies lazy.Map[remote.Source, opened]
	// archives holds the folder of each archive that was unpacked, by its name in the workspace.
	archives Memo[opened]
	// wanted and packaged are sets, of sources and of folders.
	wanted, packaged sync.Map
}

type opened struct {
	copy Copy
	err  error
}

// Open returns the copy of a source, and adds the source to Remote. An error reads on from the source's name.
func (w *Workspace) Open(from remote.Source) (Copy, error) {
	if _, isVendored := w.vendoredPath(from); !isVendored {
		w.wanted.Store(from, true)
	}
	return w.Peek(from)
}

// Peek is Open for a source that the input may not name in the end.
func (w *Workspace) Peek(from remote.Source) (Copy, error) {
	found := w.copies.Get(from, func() (found opened) {
		if written, isVendored := w.vendoredPath(from); isVendored {
			found.copy, found.err = w.openVendored(from, written)
		} else {
			found.copy, found.err = w.openFetched(from)
		}
		found.copy.Label = labelOf(from)
		return found
	})
	return found.copy, found.err
}

// Remote lists, in order, the sources that were opened and that no path of the repository stands for.
func (w *Workspace) Remote() (all []remote.Source) {
	for from := range w.wanted.Range {
		all = append(all, from.(remote.Source))
	}
	slices.SortFunc(all, func(a, b remote.Source) int {
		return cmp.Or(strings.Compare(a.URL, b.URL), strings.Compare(fmt.Sprint(a), fmt.Sprint(b)))
	})
	return all
}

func bareURL(url string) string { return strings.TrimSuffix(strings.TrimRight(url, "/"), ".git") }

var unfitForName = lazy.Regexp(`[^\w.-]+`)

// labelOf takes only the last step of the address, since the rest may hold a login or a token.
func labelOf(from remote.Source) string {
	url, _, _ := strings.Cut(from.URL, "?")
	url = bareURL(url)
	last := url[strings.LastIndexAny(url, "/:@")+1:]
	return cmp.Or(strings.Trim(unfitForName().ReplaceAllString(last, "-"), "."), "source")
}

// vendoredPath finds the entry of sources for a source. A folder also stands for each file below its address.
func (w *Workspace) vendoredPath(from remote.Source) (written string, found bool) {
	longest := 0
	for _, entry := range w.Settings.Sources {
		url := bareURL(entry.URL)
		inside, isBelow := strings.CutPrefix(from.URL, url+"/")
		switch {
		case entry.Path == "":
		case url == bareURL(from.URL):
			return entry.Path, true
		case isBelow && from.Kind == remote.File && fs.ValidPath(inside) && len(url) > longest:
			written = path.Join(entry.Path, inside)
			longest = len(url)
		}
	}
	return written, written != ""
}

func (w *Workspace) openVendored(from remote.Source, written string) (Copy, error) {
	name, mode, err := w.Find(".", written)
	if err != nil {
		return Copy{}, fmt.Errorf("has a copy at %q that cannot be read: %s", written, Reason(err))
	}
	copied := Copy{Dir: name, IsVendored: true}
	if mode.IsDir() || from.Kind == remote.File {
		return copied, nil
	}
	return w.Unpack(copied)
}

func (w *Workspace) openFetched(from remote.Source) (Copy, error) {
	stored, isFetched := w.Fetched.Lookup(from)
	if !isFetched {
		return Copy{}, ErrNotFetched
	}
	label := labelOf(from)
	name := mountName(label, fmt.Sprint(from.Kind, stored.Digest))
	if from.Kind == remote.Git || from.Kind == remote.Artifact {
		dir := w.Tree.Mount(name, os.DirFS(stored.Path))
		if from.Kind == remote.Artifact {
			w.packaged.Store(dir, true)
		}
		return Copy{Dir: dir}, nil
	}
	content, err := os.ReadFile(stored.Path)
	if err != nil {
		return Copy{}, fmt.Errorf("has a copy in the cache that cannot be read: %s", Reason(err))
	}
	copied := Copy{Dir: path.Join(w.Tree.Mount(name, fstest.MapFS{label: {Data: content}}), label)}
	if from.Kind == remote.File {
		return copied, nil
	}
	return w.Unpack(copied)
}

func mountName(label, content string) string {
	const telling = 8
	sum := digest.Of(content)
	return fmt.Sprintf("%s-%x", label, sum[:telling])
}

// Unpack mounts a copy that is a packaged chart, or another .tgz with one folder at its top. Helm's reader bounds
// its size, and refuses a path that leads out of it.
func (w *Workspace) Unpack(packed Copy) (Copy, error) {
	found := w.archives.Get(packed.Dir, func() opened {
		content, err := w.Text(packed.Dir)
		var files []*archive.BufferedFile
		if err == nil {
			files, err = archive.LoadArchiveFiles(strings.NewReader(content))
		}
		if err != nil {
			return opened{err: fmt.Errorf("has a copy that cannot be unpacked: %s", Clip(Reason(err)))}
		}
		unpacked := fstest.MapFS{}
		for _, file := range files {
			unpacked[file.Name] = &fstest.MapFile{Data: file.Data}
		}
		dir := w.Tree.Mount(mountName(path.Base(packed.Dir), content), unpacked)
		w.packaged.Store(dir, true)
		return opened{copy: Copy{Dir: dir}}
	})
	if packed.IsVendored {
		packed.Archive = packed.Dir
	}
	packed.Dir = found.copy.Dir
	return packed, found.err
}

// IsPackaged reports whether a name lies in what was packed for release, to which no ignore file applies any more.
func (w *Workspace) IsPackaged(name string) bool {
	_, found := w.packaged.Load(w.Tree.MountOf(name))
	return found
}

// SourceOf returns the top of the mount or of the vendored copy that holds a name. It is empty for the user's own files.
func (w *Workspace) SourceOf(name string) string {
	if top := w.Tree.MountOf(name); top != "" {
		return top
	}
	for _, entry := range w.Settings.Sources {
		if entry.Path != "" && tree.Within(name, entry.Path) {
			return entry.Path
		}
	}
	return ""
}

// Files lists what a plan must add to its own for the copy.
func (c Copy) Files() []string {
	if c.Archive == "" {
		return nil
	}
	return []string{c.Archive}
}

// Named is the copy as a unit records it.
func (c Copy) Named(at source.Span) object.FetchedSource {
	return object.FetchedSource{Dir: c.Dir, NamedAt: at}
}

// Join records that a plan reads the copy, which is named at a line.
func (c Copy) Join(plan *Plan, at source.Span) {
	plan.Files = slices.Compact(slices.Sorted(slices.Values(slices.Concat(plan.Files, c.Files()))))
	plan.Then(func(unit *object.Unit) { unit.Fetched = append(unit.Fetched, c.Named(at)) })
}

// Adopt is Join for the plan of a folder in the copy. Its unit then lies where the source is named.
func (c Copy) Adopt(plan *Plan, at source.Span) {
	c.Join(plan, at)
	if inside, found := strings.CutPrefix(plan.Name, c.Dir); found {
		// An artifact that is a chart holds it in a folder of the same name.
		if rest, repeats := strings.CutPrefix(inside, "/"+c.Label+" "); repeats {
			inside = " " + rest
		}
		plan.Name = c.Label + inside
	}
	plan.Dir = path.Dir(at.File())
}

// namedByUser gives a source that another source names the line that names the outermost one.
func namedByUser(all []object.FetchedSource) []object.FetchedSource {
	all = slices.Clone(all)
	for i := range all {
		for range all {
			holds := func(outer object.FetchedSource) bool { return tree.Within(all[i].NamedAt.File(), outer.Dir) }
			outer := slices.IndexFunc(all, holds)
			if outer < 0 {
				break
			}
			all[i].NamedAt = all[outer].NamedAt
		}
	}
	return all
}
