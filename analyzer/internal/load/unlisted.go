package load

import (
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/kustomize"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// noteUnlisted tells each kustomization of the manifests that lie beside one of its layers.
func (c *catalog) noteUnlisted(files []*file) {
	beside := map[string][]*file{}
	for _, f := range files {
		if c.switchedOff[f.name] {
			markSwitchedOff(f)
		}
		if len(f.manifest.Objects) > 0 {
			beside[path.Dir(f.name)] = append(beside[path.Dir(f.name)], f)
		}
	}
	for _, e := range c.builds {
		for _, name := range e.Files {
			if e.Format != object.Kustomize || !kustomize.IsFileName(name) {
				continue
			}
			for _, f := range beside[path.Dir(name)] {
				e.unlisted = append(e.unlisted, f.manifest.Objects...)
			}
		}
	}
}

// markSwitchedOff takes a file that is listed in a comment as what it would be again: a patch, which
// is never an object, or a resource that an overlay may complete.
func markSwitchedOff(f *file) {
	for _, o := range f.manifest.Objects {
		if o.Role == object.Whole {
			o.Role = object.Fragment
		} else {
			o.Role = object.Opaque
		}
	}
}

// attachUnlisted takes an unlisted copy of a built object as a patch that is switched off.
func (e *entry) attachUnlisted() {
	if e.unit.Unlisted = e.unlisted; len(e.unlisted) == 0 {
		return
	}
	built := map[object.Key]bool{}
	for _, o := range e.unit.Objects {
		for _, name := range append(slices.Clip(o.FormerNames), o.Name) {
			built[object.Key{GroupKind: o.GroupKind, Name: name}] = true
		}
	}
	for _, o := range e.unlisted {
		if o.Role == object.Whole && built[object.Key{GroupKind: o.GroupKind, Name: o.Name}] {
			o.Role = object.Fragment
		}
	}
}

// markPatches takes the objects of a file that no build claims as patches, if the file's name or
// their directives say so. Scripts hand such files to `kubectl patch` and `kustomize edit`.
func markPatches(f *file) {
	named := slices.ContainsFunc(strings.FieldsFunc(strings.ToLower(path.Base(path.Dir(f.name))+"/"+path.Base(f.name)), isSeparator),
		func(word string) bool { return word == "patch" || word == "patches" })
	if !named && !strings.Contains(f.text, "$patch") {
		return
	}
	for _, o := range f.manifest.Objects {
		directive := false
		o.Root.Walk(func(node *value.Node) bool {
			directive = directive || node.Key() == "$patch"
			return !directive
		})
		if directive {
			o.Role = object.Opaque
		} else if named {
			o.Role = object.Fragment
		}
	}
}

func isSeparator(r rune) bool { return strings.ContainsRune("/-_.", r) }
