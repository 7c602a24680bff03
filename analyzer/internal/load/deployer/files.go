package deployer

import (
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// below lists the walked files in a folder and those below it.
func (f *Follower) below(dir string) []string {
	if dir == "." {
		return f.Files
	}
	if f.SourceOf(dir) != "" {
		return f.copiedBelow(dir)
	}
	start, _ := slices.BinarySearch(f.Files, dir+"/")
	end, _ := slices.BinarySearch(f.Files, dir+string(rune('/'+1)))
	return f.Files[start:end]
}

// copiedBelow stands in for the walk, which enters no copy of a remote source.
func (f *Follower) copiedBelow(dir string) (files []string) {
	entries, _ := f.Tree.ReadDir(dir)
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		if entry.IsDir() && !tree.IsGitData(entry.Name()) {
			files = append(files, f.copiedBelow(name)...)
		} else if entry.Type().IsRegular() {
			files = append(files, name)
		}
	}
	return files
}

func (f *Follower) isWalked(name string) bool {
	if f.SourceOf(name) != "" {
		_, mode, err := f.Find(".", name)
		return err == nil && mode.IsRegular()
	}
	_, found := slices.BinarySearch(f.Files, name)
	return found
}

// deployedBelow lists the files that a deployer finds below a folder. Unlike the walk, it enters
// folders such as vendor. It leaves out what no commit holds, and what the configuration ignores.
func (f *Follower) deployedBelow(dir string) (files []string) {
	if f.SourceOf(dir) != "" {
		return f.copiedBelow(dir)
	}
	entries, _ := f.Tree.ReadDir(dir)
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		walked := f.isWalked(name) || entry.IsDir() && len(f.below(name)) > 0
		switch {
		case !walked && f.isKeptOut(name):
		case entry.IsDir():
			files = append(files, f.deployedBelow(name)...)
		case walked || entry.Type().IsRegular():
			files = append(files, name)
		}
	}
	return files
}

func (f *Follower) isKeptOut(name string) bool {
	return tree.IsGitData(name) || f.SourceOf(name) != "" || f.Settings.Ignored != nil && f.Settings.Ignored(name) ||
		f.LeftOut(name) && f.Tree.Tracking(name) == tree.Untracked
}

func (f *Follower) decoded(name string) string {
	text, _ := f.Text(name)
	return source.Decode(text)
}

// isManifest parses only what its text does not show to be one, such as YAML in flow style.
func (f *Follower) isManifest(name string) bool {
	isObject := func(document parse.Document) bool {
		return document.Root.Get("apiVersion").Str() != "" && document.Root.Get("kind").Str() != ""
	}
	text := f.decoded(name)
	return manifest.LooksLikeObject(text) || strings.Contains(text, "apiVersion") && slices.ContainsFunc(f.Documents(name), isObject)
}
