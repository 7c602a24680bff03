package load

import (
	"fmt"
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/kustomize"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/standing"
)

// layout is where the kustomizations of a tree and the resources that they list lie.
type layout struct {
	kustomized, listed map[string]bool
	// lead is, for a folder, by how many its subfolders with listed files outnumber those with only unlisted ones.
	lead map[string]int
}

func (c *catalog) layout(files []*file) layout {
	l := layout{kustomized: map[string]bool{}, listed: map[string]bool{}, lead: map[string]int{}}
	for name := range c.claimed {
		if kustomize.IsFileName(name) {
			l.kustomized[path.Dir(name)] = true
		}
	}
	for _, e := range c.builds {
		for _, name := range e.Files {
			if e.Format == object.Kustomize && c.claimed[name] && isManifestName(name) {
				l.listed[path.Dir(name)] = true
			}
		}
	}
	for dir := range l.listed {
		l.lead[path.Dir(dir)]++
	}
	unlisted := map[string]bool{}
	for _, f := range files {
		if dir := path.Dir(f.name); f.holdsManifests() && !l.listed[dir] && !unlisted[dir] {
			unlisted[dir] = true
			l.lead[path.Dir(dir)]--
		}
	}
	return l
}

// surrounds reports whether a file lies among listed ones: beside them, in a folder most of whose siblings hold some,
// or below a kustomization that is not the whole tree's.
func (l layout) surrounds(name string) bool {
	if above := path.Dir(path.Dir(name)); l.listed[path.Dir(name)] || above != "." && l.lead[above] > 1 {
		return true
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if l.kustomized[dir] {
			return true
		}
	}
	return false
}

// attachUnlisted tells each kustomization of the manifests that lie beside one of its layers, and reports the whole ones.
func attachUnlisted(builds []*entry, files []*file) {
	beside := map[string][]*file{}
	for _, f := range files {
		if len(f.manifest.Objects) > 0 {
			beside[path.Dir(f.name)] = append(beside[path.Dir(f.name)], f)
		}
	}
	listers := map[*file]string{}
	for _, e := range builds {
		for _, name := range e.Files {
			if e.Format != object.Kustomize || !kustomize.IsFileName(name) {
				continue
			}
			for _, f := range beside[path.Dir(name)] {
				e.unit.Unlisted = append(e.unit.Unlisted, f.manifest.Objects...)
				// Of a kustomization that is refused, klint does not know what its plugins would read.
				if e.unit.Rendering() != object.NotRendered {
					listers[f] = name
				}
			}
		}
		markCopies(e.unit)
	}
	for _, f := range files {
		if f.standing.Reason == standing.Unlisted && listers[f] != "" {
			reportUnlisted(f, listers[f])
		}
	}
}

// markCopies takes an unlisted copy of a built object as a patch that is switched off.
func markCopies(unit *object.Unit) {
	if len(unit.Unlisted) == 0 {
		return
	}
	built := map[object.Key]bool{}
	for _, o := range unit.Objects {
		for _, name := range append(slices.Clip(o.FormerNames), o.Name) {
			built[object.Key{GroupKind: o.GroupKind, Name: name}] = true
		}
	}
	for _, o := range unit.Unlisted {
		if o.Role == object.Whole && o.Unit.IsParked() && built[object.Key{GroupKind: o.GroupKind, Name: o.Name}] {
			o.Role = object.Fragment
		}
	}
}

func reportUnlisted(f *file, kustomization string) {
	i := slices.IndexFunc(f.manifest.Objects, func(o *object.Object) bool { return o.Role == object.Whole })
	if i < 0 {
		return
	}
	o := f.manifest.Objects[i]
	o.Unit.Faults = append(o.Unit.Faults, finding.Finding{
		Rule: finding.UnlistedFile, Severity: finding.Note, At: o.Span(), Object: o.ID(), Root: o.Root,
		Message: fmt.Sprintf("no kustomization lists this file, so %s is not applied", o),
		Help: fmt.Sprintf("Add %s to the resources in %s, or delete it. A comment there that lists it says that it is left out on purpose.",
			path.Base(f.name), path.Base(kustomization)),
	})
}
