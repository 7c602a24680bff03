package load

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// markPatches takes the objects of a file that no build claims as patches, if their directives say so, or if the
// file's name does and its content agrees. Scripts hand such files to `kubectl patch` and `kustomize edit`.
func markPatches(files []*file) {
	copies := sync.OnceValue(func() map[object.Key]int {
		counted := map[object.Key]int{}
		for _, f := range files {
			for _, o := range f.manifest.Objects {
				counted[object.Key{GroupKind: o.GroupKind, Name: o.Name}]++
			}
		}
		return counted
	})
	hasNamesake := func(o *object.Object) bool { return copies()[object.Key{GroupKind: o.GroupKind, Name: o.Name}] > 1 }
	for _, f := range files {
		objects := f.manifest.Objects
		if isPatchName(f.name) && (!slices.ContainsFunc(objects, manifest.LooksWhole) || slices.ContainsFunc(objects, hasNamesake)) {
			markFragments(f)
		}
	}
}

func markFragments(f *file) {
	for _, o := range f.manifest.Objects {
		o.Role = object.Fragment
	}
}

// markDirectives takes an object that has a directive of a merge patch as one.
func markDirectives(f *file) {
	if !strings.Contains(f.text, "$patch") {
		return
	}
	for _, o := range f.manifest.Objects {
		o.Root.Walk(func(node *value.Node) bool {
			if node.Key() == "$patch" {
				o.Role = object.Fragment
			}
			return o.Role != object.Fragment
		})
	}
}

func isPatchName(name string) bool {
	name = strings.ToLower(path.Base(path.Dir(name)) + "-" + path.Base(name))
	return strings.Contains(name, "patch") &&
		slices.ContainsFunc(nearmiss.Words(name), func(word string) bool { return word == "patch" || word == "patches" })
}
