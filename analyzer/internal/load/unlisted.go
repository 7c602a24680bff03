package load

import (
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/load/kustomize"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// noteUnlisted tells each kustomization of the manifests that lie beside one of its layers.
func (c *catalog) noteUnlisted(files []*file) {
	beside := map[string][]*file{}
	markPatches(files)
	for _, f := range files {
		if c.switchedOff[f.name] {
			// It is a patch, or a resource that an overlay may complete.
			markFragments(f)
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
