package load

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/standing"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// findPatches returns the files that no build claims and that are patches: their directives say so, or the
// file's name does and its content agrees. Scripts hand such files to `kubectl patch` and `kustomize edit`.
func findPatches(files []*file) map[*file]bool {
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
	patches := map[*file]bool{}
	for _, f := range files {
		objects := f.manifest.Objects
		isNamedSo := isPatchName(f.name) && (!slices.ContainsFunc(objects, manifest.LooksWhole) || slices.ContainsFunc(objects, hasNamesake))
		patches[f] = isNamedSo || slices.ContainsFunc(objects, func(o *object.Object) bool { return o.Role == object.Fragment })
	}
	return patches
}

// markFragments finds the objects of a parked file that are only parts, and so are no targets.
func markFragments(f *file) {
	for _, o := range f.manifest.Objects {
		isPart := (o.GroupKind == kinds.Service || o.PodTemplate() != nil) && !manifest.LooksWhole(o)
		switch f.standing.Reason {
		case standing.Patch:
			o.Role = max(o.Role, object.Fragment)
		case standing.Unlisted, standing.CommentedOut:
			if isPart {
				o.Role = max(o.Role, object.Fragment)
			}
		}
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

// isPatchName asks more of the folders further up, where a word such as that of patch-operator names a whole project.
func isPatchName(name string) bool {
	if strings.Contains("/"+name, "/patches/") {
		return true
	}
	name = strings.ToLower(path.Base(path.Dir(name)) + "-" + path.Base(name))
	return strings.Contains(name, "patch") &&
		slices.ContainsFunc(nearmiss.Words(name), func(word string) bool { return word == "patch" || word == "patches" })
}
