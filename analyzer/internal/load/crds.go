package load

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load/kustomize"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// crdNeed is a custom kind that a checked unit in the folder uses, and does not define.
type crdNeed struct {
	kind kinds.GroupKind
	dir  string
}

// schemaFile is a part of a build that holds a CRD, or may change what one says.
type schemaFile struct {
	name, text string
	// kinds are the values of each key "kind" in a file with a schema. It may have any if it is templated.
	kinds     []string
	templated bool
}

// crdLenders returns the builds that may have the CRDs by which the checked units are judged: the nearest of each kind.
func (in *Input) crdLenders(ctx context.Context, pending []*entry) (lenders []*entry, err error) {
	needs := in.crdNeeds()
	if len(needs) == 0 {
		return nil, nil
	}
	pending = smallestFirst(pending)
	loaded := slices.DeleteFunc(in.entries(), func(e *entry) bool { return !in.hasUnitOf(e) })
	sources, err := parallel.Map(ctx, slices.Concat(loaded, pending), func(e *entry) crdSource {
		return crdSource{e, in.catalog.schemaFiles(e), definedBy(e.unit)}
	})
	if err != nil {
		return nil, err
	}
	sources = slices.DeleteFunc(sources, func(s crdSource) bool { return len(s.files)+len(s.defined) == 0 })
	for _, need := range needs {
		lenders = append(lenders, need.lenders(sources)...)
	}
	return lenders, nil
}

// crdSource is a unit with the files that its CRDs come from and, once it is loaded, their kinds.
type crdSource struct {
	*entry
	files   []*schemaFile
	defined []kinds.GroupKind
}

// lenders takes the sources with the loaded ones first. Of equally near builds with one recipe, one is enough.
func (n crdNeed) lenders(sources []crdSource) (chosen []*entry) {
	// The CRD of a near miss shows that the kind is a typo.
	orNearMiss := !slices.ContainsFunc(sources, func(s crdSource) bool {
		return slices.ContainsFunc(s.defined, func(kind kinds.GroupKind) bool { return kind.Group == n.kind.Group && n.fits(kind.Kind, true) })
	})
	nearest, seen, failed := 0, map[string]bool{}, map[string]bool{}
	for _, s := range sources {
		recipe, has := n.recipeOf(s, orNearMiss), slices.Contains(s.defined, n.kind)
		if s.unit != nil && !has {
			failed[recipe] = true
		}
		nearness := tree.SharedFolders(s.Dir, n.dir)
		if !has && (s.unit != nil || recipe == "") || nearness < nearest {
			continue
		}
		if nearness > nearest {
			nearest, seen, chosen = nearness, map[string]bool{}, nil
		}
		if s.unit == nil && (!seen[recipe] || failed[recipe]) {
			chosen = append(chosen, s.entry)
		}
		seen[recipe] = true
	}
	return chosen
}

func (n crdNeed) fits(kind string, orNearMiss bool) bool {
	return kind == n.kind.Kind || orNearMiss && nearmiss.Typo(n.kind.Kind, kind)
}

func (in *Input) crdNeeds() (needs []crdNeed) {
	seen := map[crdNeed]bool{}
	for _, unit := range in.Checked {
		own := definedBy(unit)
		for _, o := range unit.Objects {
			if need := (crdNeed{o.GroupKind, unit.Dir}); !o.BuiltIn() && !seen[need] && !slices.Contains(own, o.GroupKind) {
				seen[need], needs = true, append(needs, need)
			}
		}
	}
	return needs
}

// definedBy lists the kinds whose CRDs a unit has in a form that can judge an object. A nil unit has none.
func definedBy(unit *object.Unit) (defined []kinds.GroupKind) {
	if unit == nil {
		return nil
	}
	for _, o := range unit.Objects {
		if kind, usable := o.Defines(); usable {
			defined = append(defined, kind)
		}
	}
	return defined
}

// recipeOf names all that gives a build its CRD for the kind. It is empty if the build has no such file.
func (n crdNeed) recipeOf(s crdSource, orNearMiss bool) string {
	var sources, patches []string
	for _, f := range s.files {
		fits := f.templated || slices.ContainsFunc(f.kinds, func(kind string) bool { return n.fits(kind, orNearMiss) })
		if fits && strings.Contains(f.text, n.kind.Group) {
			sources = append(sources, f.name)
		} else if !strings.Contains(f.text, "plural") || kustomize.IsFileName(f.name) {
			patches = append(patches, f.name)
		}
	}
	switch {
	case len(sources) == 0:
		return ""
	case s.Format != object.Kustomize || len(s.steering) > 0:
		// Values and variables can change any part of it.
		return fmt.Sprintf("%p", s.entry)
	}
	return fmt.Sprintf("%q %q", sources, patches)
}

func (c *catalog) schemaFiles(e *entry) (files []*schemaFile) {
	if e.unit != nil && !e.unit.Built {
		return nil
	}
	for _, name := range e.Files {
		if f := c.schemas.Get(name, func() *schemaFile { return c.readSchemaFile(name) }); f != nil {
			files = append(files, f)
		}
	}
	return files
}

func (c *catalog) readSchemaFile(name string) *schemaFile {
	text := c.searchable(name)
	f := &schemaFile{name: name, text: text}
	if !strings.Contains(text, "openAPIV3Schema") {
		if strings.Contains(text, "versions") || strings.Contains(text, "/spec/scope") {
			return f
		}
		return nil
	}
	for given := range settings(text, "kind") {
		if kind := given[:wordLength(given)]; !slices.Contains(f.kinds, kind) {
			f.kinds = append(f.kinds, kind)
		}
		f.templated = f.templated || strings.HasPrefix(given, "{{") || strings.HasPrefix(given, "$")
	}
	return f
}
