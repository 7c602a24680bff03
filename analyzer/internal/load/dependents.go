package load

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
)

// mention is an object that a file's text may refer to.
type mention struct{ kind, name string }

// dependents returns the builds whose text shows one of the traces. Shared files are those of the objects' own builds.
func (c *catalog) dependents(ctx context.Context, builds []*entry, traces object.Traces, shared map[string]bool) ([]*entry, error) {
	var mentions build.Memo[[]mention]
	return filter(ctx, builds, func(e *entry) bool {
		files := slices.DeleteFunc(slices.Concat(e.Files, e.steering), func(file string) bool { return path.Base(file) == helm.FileName || e.isChartCRD(file) })
		return slices.ContainsFunc(traces.Clues, func(words []string) bool { return c.holdsAll(files, words) }) ||
			slices.ContainsFunc(traces.Namespaces, func(namespace string) bool {
				return slices.ContainsFunc(files, func(file string) bool { return setsNamespace(c.searchable(file), namespace) })
			}) ||
			slices.ContainsFunc(files, func(file string) bool {
				// A build that shares the file, or has an object of that name itself, is most likely a variant.
				return !shared[file] && slices.ContainsFunc(mentions.Get(file, func() []mention { return c.mentionsIn(file, traces) }), func(m mention) bool {
					return !c.hasNamesake(e, m)
				})
			})
	})
}

// isChartCRD is true for a file that Helm installs as it stands, as a CRD. These are most of the text of many charts.
func (e *entry) isChartCRD(name string) bool {
	inside, inChart := strings.CutPrefix(name, e.Dir)
	return e.Format == object.Helm && inChart && strings.HasPrefix(inside, "/crds/")
}

func (c *catalog) holdsAll(files, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool {
		return !slices.ContainsFunc(files, func(file string) bool { return strings.Contains(c.searchable(file), word) })
	})
}

func (c *catalog) mentionsIn(file string, traces object.Traces) (found []mention) {
	text := c.searchable(file)
	for _, name := range wordsAmong(text, traces.Names) {
		for _, kind := range traces.Names[name] {
			found = append(found, mention{kind, name})
		}
	}
	for _, target := range c.selectedIn(file, traces.Selectable) {
		found = append(found, mention{target.Kind, target.Name})
	}
	return found
}

// hasNamesake reads a kustomization's resources. A chart's names are only known once it is rendered.
func (c *catalog) hasNamesake(e *entry, m mention) bool {
	return e.Format != object.Helm && slices.ContainsFunc(e.Files, func(file string) bool {
		text := c.searchable(file)
		return strings.Contains(text, m.name) && strings.Contains(text, m.kind) && slices.ContainsFunc(c.Documents(file), func(document parse.Document) bool {
			return document.Root.Get("kind").Str() == m.kind && document.Root.Get("metadata", "name").Str() == m.name
		})
	})
}
