package load

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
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

// schemaFile is a part of a build that holds, or patches, the schemas of CRDs.
type schemaFile struct {
	name, text string
	// kinds are all values of a key "kind".
	kinds []string
}

// crdLenders returns the builds that may have the CRDs by which the checked units are judged: the nearest of each kind.
func (in *Input) crdLenders(ctx context.Context, pending []*entry) (lenders []*entry, err error) {
	needs := in.crdNeeds()
	if len(needs) == 0 {
		return nil, nil
	}
	// A small build renders sooner than a large one with the same files.
	pending = slices.SortedStableFunc(slices.Values(pending), func(a, b *entry) int { return cmp.Compare(len(a.Files), len(b.Files)) })
	schemas, err := parallel.Map(ctx, pending, in.catalog.schemaFiles)
	if err != nil {
		return nil, err
	}
	loaded := map[kinds.GroupKind][]*entry{}
	for _, e := range in.entries() {
		for _, kind := range definedBy(e.unit) {
			loaded[kind] = append(loaded[kind], e)
		}
	}
	for _, need := range needs {
		nearest, seen := 0, map[string]bool{}
		var chosen []*entry
		consider := func(e *entry, sources string) {
			switch nearness := tree.SharedFolders(e.Dir, need.dir); {
			case nearness > nearest:
				nearest, seen, chosen = nearness, map[string]bool{sources: true}, []*entry{e}
			case nearness == nearest && !seen[sources]:
				seen[sources], chosen = true, append(chosen, e)
			}
		}
		for _, e := range loaded[need.kind] {
			consider(e, need.sourcesIn(in.catalog.schemaFiles(e), false))
		}
		for i, e := range pending {
			if sources := need.sourcesIn(schemas[i], len(loaded[need.kind]) == 0); sources != "" {
				consider(e, sources)
			}
		}
		lenders = append(lenders, slices.DeleteFunc(chosen, func(e *entry) bool { return e.unit != nil })...)
	}
	return lenders, nil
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

// sourcesIn names the files that give a build its CRD for the kind, or nothing. Builds with the same sources have the same CRD.
// The CRD of a near miss shows that the kind is a typo.
func (n crdNeed) sourcesIn(files []*schemaFile, orNearMiss bool) string {
	var sources, patches []string
	for _, f := range files {
		fits := slices.ContainsFunc(f.kinds, func(kind string) bool { return kind == n.kind.Kind || orNearMiss && nearmiss.Typo(n.kind.Kind, kind) })
		if fits && strings.Contains(f.text, n.kind.Group) {
			sources = append(sources, f.name)
		} else if !strings.Contains(f.text, "plural") {
			patches = append(patches, f.name)
		}
	}
	if len(sources) == 0 {
		return ""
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
	text, _ := c.Text(name)
	if !strings.Contains(text, "openAPIV3Schema") {
		return nil
	}
	f := &schemaFile{name: name, text: text}
	for _, rest, found := strings.Cut(text, "kind"); found; _, rest, found = strings.Cut(rest, "kind") {
		if given, isKey := strings.CutPrefix(strings.TrimLeft(rest, `"' `), ":"); isKey {
			given = strings.TrimLeft(given, "\"' \t\r\n")
			if kind := given[:wordLength(given)]; !slices.Contains(f.kinds, kind) {
				f.kinds = append(f.kinds, kind)
			}
		}
	}
	return f
}
