package appset

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/gotemplate"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

func (e *expander) git(settings *value.Node) []parameters {
	entries := settings.Get("directories")
	listsFolders := entries.Len() > 0 || entries.IsUnknown()
	if !listsFolders {
		entries = settings.Get("files")
	}
	if entries.Kind() != value.List && !entries.IsUnknown() {
		e.malformed(settings, "a git generator needs a list of directories or of files", "Add one, or check its spelling and indentation.")
		return nil
	}
	root, isLocal := e.Repository(settings)
	var included, excluded []string
	for entry := range entries.Items() {
		isLocal = isLocal && !entry.Get("path").IsUnknown()
		if pattern := path.Clean(entry.Get("path").Text()); entry.Get("exclude").IsTrue() {
			excluded = append(excluded, pattern)
		} else {
			included = append(included, pattern)
		}
	}
	if !isLocal || entries.IsUnknown() {
		return unknownSets()
	}
	prefix := settings.Get("pathParamPrefix").Text()
	if listsFolders {
		return e.directories(root, included, excluded, prefix)
	}
	return e.files(settings, root, included, excluded)
}

func (e *expander) directories(root string, included, excluded []string, prefix string) (sets []parameters) {
	var dirs []string
	for _, pattern := range included {
		matches, _ := fs.Glob(e.Tree, path.Join(root, pattern))
		dirs = append(dirs, matches...)
	}
	slices.Sort(dirs)
	for _, name := range slices.Compact(dirs) {
		dir := tree.Relative(name, root)
		isExcluded := slices.ContainsFunc(excluded, func(pattern string) bool {
			matched, _ := path.Match(pattern, dir)
			return matched
		})
		if !isExcluded && tree.Within(name, root) && !strings.Contains("/"+dir, "/.") && e.isCommitted(name) {
			sets = append(sets, parameters{Node: e.pathParameters(prefix, dir, "")})
		}
	}
	return sets
}

// isCommitted reports whether git would have the folder. It has none that is empty or ignored.
func (e *expander) isCommitted(dir string) bool {
	first, _ := slices.BinarySearch(e.Files, dir+"/")
	if first < len(e.Files) && tree.Within(e.Files[first], dir) {
		return true
	}
	// The walk passes over some folders, such as those that the configuration ignores.
	_, mode, err := e.Find(".", dir)
	return err == nil && mode.IsDir() && (e.SourceOf(dir) != "" || e.Tree.Tracking(dir) != tree.Untracked)
}

func (e *expander) files(settings *value.Node, root string, included, excluded []string) (sets []parameters) {
	if !e.spend(len(e.Files)*len(included)*16, settings) {
		return nil
	}
	for _, name := range e.Files {
		file := tree.Relative(name, root)
		verdict := min(matchesAny(included, file), matchesAny(excluded, file).not())
		if verdict == no || !tree.Within(name, root) {
			continue
		}
		about := e.pathParameters(settings.Get("pathParamPrefix").Text(), path.Dir(file), path.Base(file))
		for _, content := range e.readParameters(name) {
			sets = append(sets, parameters{Node: gotemplate.Merge(content.Node, about), possible: verdict == maybe})
		}
		if !e.allows(len(sets), settings) {
			return nil
		}
	}
	return sets
}

// matchesAny tries both ways in which Argo CD may be set to read a pattern. By default, * also crosses folders.
func matchesAny(patterns []string, file string) verdict {
	result := no
	for _, pattern := range patterns {
		byDefault, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x01"), strings.ReplaceAll(file, "/", "\x01"))
		if byDefault {
			return yes
		}
		if byOption, _ := doublestar.Match(pattern, file); byOption {
			result = maybe
		}
	}
	return result
}

// readParameters reads a file that holds one map, or a list of them.
func (e *expander) readParameters(name string) (sets []parameters) {
	if text, err := e.Text(name); err != nil || !build.IsText(text) || e.IsLFSPointer(name) {
		return unknownSets()
	}
	documents := e.Documents(name)
	if len(documents) == 0 || documents[0].Root.Kind() == value.Null {
		return []parameters{{Node: gotemplate.Map()}}
	}
	root := documents[0].Root
	if root == nil {
		fault := documents[0].Faults[len(documents[0].Faults)-1]
		fault.Rule = finding.RenderFailed
		fault.Message = e.set.String() + " cannot read this file: " + fault.Message
		e.InPart = true
		e.report(fault)
		return nil
	}
	if root.Kind() != value.List {
		return e.element(root)
	}
	for item := range root.Items() {
		sets = append(sets, e.element(item)...)
	}
	return sets
}

// pathParameters describes a folder, and a file in it if one is given.
func (e *expander) pathParameters(prefix, dir, file string) *value.Node {
	fields := []value.Node{gotemplate.Text("basename", path.Base(dir)), gotemplate.Text("basenameNormalized", normalize(path.Base(dir)))}
	if file != "" {
		fields = append(fields, gotemplate.Text("filename", file), gotemplate.Text("filenameNormalized", normalize(file)))
	}
	var segments, flat []value.Node
	for i, segment := range strings.Split(dir, "/") {
		segments = append(segments, gotemplate.Text("", segment))
		flat = append(flat, gotemplate.Text("path["+strconv.Itoa(i)+"]", segment))
	}
	if e.isGo {
		fields = append(fields, gotemplate.Text("path", dir), gotemplate.Field("segments", new(value.NewList(segments, source.Span{}))))
	}
	about := gotemplate.Map(gotemplate.Field("path", gotemplate.Map(fields...)))
	if !e.isGo {
		about = gotemplate.Merge(flatten(about), gotemplate.Map(append(flat, gotemplate.Text("path", dir))...))
	}
	if prefix != "" {
		about = gotemplate.Map(gotemplate.Field(prefix, about))
	}
	return e.inDialect(about)
}
