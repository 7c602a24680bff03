package helm

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/ignore"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// chart is the files of a chart and of the dependencies that are at hand. Helm's own loader would
// follow links out of the repository.
type chart struct {
	dir string
	// files maps Helm's name for each file to the tree's.
	files map[string]string
	// folders counts those that were entered, which links can multiply without bound.
	folders int
	// localDependencies holds the folders of its file:// dependencies.
	localDependencies []string
	// reachesOut is true if a link or a dependency makes it depend on paths outside its folder.
	reachesOut bool
	// dependencies maps a name or an alias to its entry in the top chart.
	dependencies map[string]*value.Node
	// absent holds the keys under which the dependencies that are not at hand have their values, at any depth.
	absent []string
	// imports is true if one of those may set any value of its parent.
	imports     bool
	fileReaders func() *fileReaders
	outline     func() *outline
	// notes say what is missing, and creators stand for it.
	notes    []finding.Finding
	creators []object.PossibleCreator
	// faults stop Helm from gathering the dependencies. The chart is checked with them all the same.
	faults []finding.Finding
	// fetched are the dependencies and schemas that come from remote sources.
	fetched []object.FetchedSource
	// anyVersion names the dependencies whose copy stands for every version.
	anyVersion []string
	// schemas gives the file of each document that a values schema refers to. It is empty for one that is not at hand.
	schemas     map[string]string
	schemaNotes []finding.Finding
	// otherFiles decide a render without being the chart's own.
	otherFiles []string
}

const maxFolders = 5000

// localSuffix ends the folder under charts/ in which a file:// dependency is put.
const localSuffix = "-local/"

func (r *Reader) chart(dir string) *chart {
	return r.charts.Get(dir, func() *chart {
		c := &chart{dir: dir, files: map[string]string{}, dependencies: map[string]*value.Node{}, schemas: map[string]string{}}
		r.addChart(c, dir, "", nil)
		r.addSchemas(c)
		c.fileReaders = sync.OnceValue(func() *fileReaders { return r.findFileReaders(c) })
		c.outline = sync.OnceValue(func() *outline { return r.newOutline(c) })
		return c
	})
}

// withoutDefaults returns a copy that lacks the top chart's values.yaml.
func (c *chart) withoutDefaults() *chart {
	bare := *c
	bare.files = maps.Clone(c.files)
	delete(bare.files, "values.yaml")
	return &bare
}

// addChart puts a folder's files under a prefix. Above are the charts that depend on it.
func (r *Reader) addChart(c *chart, dir, prefix string, above []string) {
	rules := ignore.Empty()
	if name, _, err := r.Find(dir, ignore.HelmIgnore); err == nil && !r.IsPackaged(dir) {
		text, _ := r.Text(name)
		if parsed, err := ignore.Parse(strings.NewReader(source.Decode(text))); err == nil {
			rules = parsed
		}
	}
	rules.AddDefaults()
	r.addFolder(c, folder{dir: dir, prefix: prefix, rules: rules}, nil)
	r.addDependencies(c, prefix, append(above, dir))
}

// folder is a folder of the tree, and its place in a chart: inside is its path from that chart.
type folder struct {
	dir, prefix, inside string
	rules               *ignore.Rules
}

func (r *Reader) addFolder(c *chart, f folder, above []string) {
	if c.folders++; c.folders > maxFolders {
		return
	}
	entries, _ := r.Tree.ReadDir(f.dir)
	for _, entry := range entries {
		inside := path.Join(f.inside, entry.Name())
		name, mode, err := r.FindEntry(f.dir, entry)
		c.reachesOut = c.reachesOut || entry.Type()&fs.ModeSymlink != 0
		switch {
		case f.rules.Ignore(inside, typeOnly{mode: mode}), entry.Name() == ".git", entry.Name() == "node_modules":
		case errors.Is(err, tree.ErrOutside):
			c.leaveOut(
				source.Start(path.Join(c.dir, FileName)),
				fmt.Sprintf("%q", f.prefix+inside),
				"which lies outside the repository",
				"Copy it into the repository.",
			)
		case err != nil:
		case mode.IsDir() && !slices.Contains(above, name) && !tree.Within(f.dir, name):
			r.addFolder(c, folder{name, f.prefix, inside, f.rules}, append(above, f.dir))
		case mode.IsRegular():
			c.files[f.prefix+inside] = name
		}
	}
}

// typeOnly answers the one question that the ignore rules ask of a file.
type typeOnly struct {
	fs.FileInfo
	mode fs.FileMode
}

func (t typeOnly) IsDir() bool { return t.mode.IsDir() }

func (r *Reader) addDependencies(c *chart, prefix string, above []string) {
	vendored := r.vendored(c, prefix, above)
	// Several entries may be aliases of one chart.
	isAbsent := map[string]bool{}
	for _, file := range []string{FileName, "requirements.yaml"} {
		for entry := range r.root(c.files[prefix+file]).Get("dependencies").Items() {
			name := entry.Get("name")
			if prefix == "" {
				c.dependencies[cmp.Or(entry.Get("alias").Text(), name.Text())] = name
			}
			if vendored[name.Text()] || name.Text() == "" {
				continue
			}
			key := name.Text()
			if from, isRemote := r.dependencySource(c, prefix, entry); isRemote {
				key += " " + from.Version
			}
			if _, seen := isAbsent[key]; !seen {
				isAbsent[key] = !r.addDependency(c, entry, prefix, above)
			}
			if isAbsent[key] {
				c.addAbsent(entry)
			}
		}
	}
}

// addDependency adds one that is not in charts/. Where it reports false, it has recorded why.
func (r *Reader) addDependency(c *chart, entry *value.Node, prefix string, above []string) bool {
	name := entry.Get("name")
	what := fmt.Sprintf("the dependency %q", name)
	if from, isRemote := r.dependencySource(c, prefix, entry); isRemote {
		err := r.addRemoteDependency(c, from, name, prefix, above)
		if err != nil {
			c.leaveOut(name.Span(), what, "which is not in its charts folder and "+err.Error(), build.FetchIt)
		}
		return err == nil
	}
	if local, isLocal := strings.CutPrefix(entry.Get("repository").Text(), "file://"); isLocal {
		c.reachesOut = true
		if dir, _, err := r.Find(above[len(above)-1], local); err == nil && r.Has(dir) && !slices.Contains(above, dir) {
			c.localDependencies = append(c.localDependencies, dir)
			c.faults = append(c.faults, checkDependencyVersion(entry, r.root(path.Join(dir, FileName)))...)
			r.addChart(c, dir, prefix+"charts/"+path.Base(name.Text())+localSuffix, above)
			return true
		}
	}
	c.leaveOut(name.Span(), what, "which is not in its charts folder", "To check all of it, run `helm dependency build` first.")
	return false
}

func (c *chart) addAbsent(dependency *value.Node) {
	c.absent = append(c.absent, cmp.Or(dependency.Get("alias"), dependency.Get("name")).Text())
	c.imports = c.imports || dependency.Get("import-values").Len() > 0
}

// vendored returns the names of the charts in charts/, and adds their own dependencies.
func (r *Reader) vendored(c *chart, prefix string, above []string) map[string]bool {
	names := map[string]bool{}
	for _, file := range slices.Sorted(maps.Keys(c.files)) {
		inside, found := strings.CutPrefix(file, prefix+"charts/")
		entry, rest, _ := strings.Cut(inside, "/")
		switch {
		case !found:
		case rest == "" && r.IsLFSPointer(c.files[file]):
			// Helm would refuse the pointer. Without it the dependency is one that has not been fetched.
			delete(c.files, file)
		case rest == FileName:
			names[r.root(c.files[file]).Get("name").Text()] = true
			r.addDependencies(c, prefix+"charts/"+entry+"/", append(above, path.Dir(c.files[file])))
		case rest == "" && strings.HasSuffix(entry, ".tgz"):
			// An archive is called NAME-VERSION.tgz, and both parts may hold dashes.
			for stem := strings.TrimSuffix(entry, ".tgz") + "-"; strings.Contains(stem, "-"); {
				version := stem[strings.LastIndex(stem, "-")+1:]
				stem = stem[:strings.LastIndex(stem, "-")]
				names[stem] = names[stem] || version == "" || strings.ContainsAny(version[:1], "v0123456789")
			}
		case c.files[prefix+"charts/"+entry+"/"+FileName] == "":
			// Helm would refuse a stray file here, such as what is left of a dependency that git ignores.
			delete(c.files, file)
		}
	}
	return names
}

const checkedWithout = "the chart was checked without "

func (c *chart) leaveOut(at source.Span, what, why, help string) {
	c.notes = append(c.notes, build.Undecided(at, checkedWithout+what+", "+why, help))
	c.creators = append(c.creators, object.PossibleCreator{What: what + " of the chart " + c.dir, At: at})
}

// root returns the first document of a file, or nil.
func (r *Reader) root(name string) *value.Node {
	if name == "" {
		return nil
	}
	for _, document := range r.Documents(name) {
		return document.Root
	}
	return nil
}
