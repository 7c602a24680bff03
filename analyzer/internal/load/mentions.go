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

// Names are the words by which other units can refer to some objects. Each leads to the kinds of
// the objects that it is the name of, and to "" if it stands for one in another way.
type Names map[string][]string

// mentioning returns the builds whose text holds one of the names. A build that has such an object
// itself takes it from no other, and neither does a shared file, which comes with the object.
func (c *catalog) mentioning(ctx context.Context, builds []*entry, names Names, shared map[string]bool) ([]*entry, error) {
	var named build.Memo[[]string]
	return filter(ctx, builds, func(e *entry) bool {
		return slices.ContainsFunc(slices.Concat(e.Files, e.steering), func(file string) bool {
			if shared[file] || path.Base(file) == helm.FileName || e.isChartCRD(file) {
				return false
			}
			return slices.ContainsFunc(named.Get(file, func() []string { text, _ := c.Text(file); return names.valuesIn(text) }), func(name string) bool {
				return slices.ContainsFunc(names[name], func(kind string) bool { return kind == "" || !c.hasNamesake(e, kind, name) })
			})
		})
	})
}

// isChartCRD is true for a file that Helm installs as it stands, as a CRD. These are most of the text of many charts.
func (e *entry) isChartCRD(name string) bool {
	inside, inChart := strings.CutPrefix(name, e.Dir)
	return e.Format == object.Helm && inChart && strings.HasPrefix(inside, "/crds/")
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

// valuesIn finds which of the names stand in YAML or JSON text as a whole value, other than of a namespace.
func (n Names) valuesIn(text string) (found []string) {
	if !n.mayBeIn(text) {
		return nil
	}
	for previous := ""; text != ""; {
		length := wordLength(text)
		if word := text[:length]; word != "" {
			if n[word] != nil && previous != "namespace" && !slices.Contains(found, word) {
				found = append(found, word)
			}
			previous = word
		}
		text = text[min(length+1, len(text)):]
	}
	return found
}

// mayBeIn searches for each name, as long as that is faster than to split the text into words.
func (n Names) mayBeIn(text string) bool {
	const mostSearches = 32
	for name := range n {
		if len(n) > mostSearches || strings.Contains(text, name) {
			return true
		}
	}
	return false
}

// wordLength measures the unquoted value that the text starts with.
func wordLength(text string) int {
	for i := range len(text) {
		switch c := text[i]; c {
		case '"', '\'', '[', ']', '{', '}', ',', ':', '=', '@':
			return i
		default:
			if c <= ' ' {
				return i
			}
		}
	}
	return len(text)
}
