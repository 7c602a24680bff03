package load

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/parse"
)

// Reach carries from one side of a change to the next which builds the change can reach. Only the
// earlier tree knows the names that the change removes, so it must be read first.
type Reach struct {
	// builds has each build that a side has, by name, and whether it was checked.
	builds map[string]bool
	// files are those of the side that was read last.
	files *build.Workspace
}

// pass spares a side from reading again what the change left alone.
func (r *Reach) pass(files *build.Workspace, focus []string) {
	if r == nil || focus == nil {
		return
	}
	if r.files != nil {
		files.Inherit(r.files, func(name string) bool { return discover.Covers(focus, name) })
	}
	r.files = files
}

// checkChange checks the builds that use the changed files, those that only this side has, and
// those that name an object which the changed files help to define.
func (in *Input) checkChange(ctx context.Context, focus []string, reach *Reach) error {
	c, first := in.catalog, reach.builds == nil
	err := in.check(ctx, slices.DeleteFunc(slices.Clone(c.builds), func(e *entry) bool {
		checked, known := reach.builds[e.Name]
		return !e.uses(focus) && !checked && (known || first)
	}))
	if err == nil && first {
		reach.builds = map[string]bool{}
		err = in.checkDependents(ctx, focus)
	}
	for _, e := range c.builds {
		reach.builds[e.Name] = reach.builds[e.Name] || e.checked
	}
	return err
}

func (in *Input) checkDependents(ctx context.Context, focus []string) error {
	c := in.catalog
	names, shared := map[string][]string{}, map[string]bool{}
	for _, unit := range in.Checked {
		for _, o := range unit.Objects {
			if o.GroupKind != kinds.Namespace && o.Name != "" && (unit.Built || discover.Covers(focus, o.Span().File())) {
				if !slices.Contains(names[o.Name], o.Kind) {
					names[o.Name] = append(names[o.Name], o.Kind)
				}
			}
		}
		for _, name := range unit.Files {
			shared[name] = unit.Built
		}
	}
	var named build.Memo[[]string]
	namedIn := func(file string) []string {
		return named.Get(file, func() []string { text, _ := c.Text(file); return valuesAmong(text, names) })
	}
	// A build that shares the file, or has such an object itself, takes nothing from the changed one.
	dependents, err := parallel.Map(ctx, c.builds, func(e *entry) *entry {
		for _, file := range slices.Concat(e.Files, e.steering) {
			if e.checked || shared[file] || path.Base(file) == helm.FileName {
				continue
			}
			for _, name := range namedIn(file) {
				if slices.ContainsFunc(names[name], func(kind string) bool { return !c.hasNamesake(e, kind, name) }) {
					return e
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return in.check(ctx, slices.DeleteFunc(dependents, func(e *entry) bool { return e == nil }))
}

// hasNamesake reads a kustomization's resources. A chart's names are only known once it is rendered.
func (c *catalog) hasNamesake(e *entry, kind, name string) bool {
	return e.Format != object.Helm && slices.ContainsFunc(e.Files, func(file string) bool {
		text, _ := c.Text(file)
		return strings.Contains(text, name) && strings.Contains(text, kind) && slices.ContainsFunc(c.Documents(file), func(document parse.Document) bool {
			return document.Root.Get("kind").Str() == kind && document.Root.Get("metadata", "name").Str() == name
		})
	})
}

func endsValue(c byte) bool {
	switch c {
	case '"', '\'', '[', ']', '{', '}', ',', ':', '=', '@':
		return true
	}
	return c <= ' '
}

// valuesAmong finds which of the names stand in YAML or JSON text as a whole value, other than of a namespace.
func valuesAmong(text string, names map[string][]string) (found []string) {
	previous := ""
	for start, end := 0, 0; start < len(text); start = end + 1 {
		for end = start; end < len(text) && !endsValue(text[end]); {
			end++
		}
		word := text[start:end]
		if word == "" {
			continue
		}
		if names[word] != nil && previous != "namespace" && !slices.Contains(found, word) {
			found = append(found, word)
		}
		previous = word
	}
	return found
}
