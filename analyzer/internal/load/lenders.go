package load

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/kustomize"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// More loads further units that could supply the wanted targets or the CRDs of the checked units, and reports whether there were any.
func (in *Input) More(ctx context.Context, wants []object.Want) (bool, error) {
	c, pending, wants := in.catalog, in.pending(), distinct(wants)
	lenders, err := c.definers(ctx, pending, wants)
	if err != nil {
		return false, err
	}
	ofCRDs, err := in.crdLenders(ctx, pending)
	if err != nil {
		return false, err
	}
	inhabitants, err := in.inhabitants(ctx, pending, wants)
	if err != nil {
		return false, err
	}
	asked, err := filter(ctx, pending, func(e *entry) bool {
		return slices.ContainsFunc(wants, func(want object.Want) bool { return want.Every && c.holdsAll(e.Files, want.Words) })
	})
	if err != nil {
		return false, err
	}
	lenders = slices.Concat(lenders, ofCRDs, inhabitants, asked)
	// Before a fault is reported, whatever could put its name together, or make it unseen, is asked.
	if faults := slices.DeleteFunc(wants, func(want object.Want) bool { return !want.Fault }); len(lenders) == 0 && len(faults) > 0 {
		lenders, err = filter(ctx, pending, func(e *entry) bool {
			return slices.ContainsFunc(faults, func(want object.Want) bool { return c.mayMake(e, want) })
		})
	}
	if err != nil || len(lenders) == 0 {
		return false, err
	}
	return true, in.load(ctx, lenders)
}

func distinct(wants []object.Want) (each []object.Want) {
	seen := map[string]bool{}
	for _, want := range wants {
		if key := fmt.Sprintf("%#v", want); !seen[key] {
			seen[key], each = true, append(each, want)
		}
	}
	return each
}

// definers returns, for each want, the nearest builds whose text defines it. Farther ones get their turn if it is still wanted.
func (c *catalog) definers(ctx context.Context, pending []*entry, wants []object.Want) (nearest []*entry, err error) {
	if len(wants) == 0 {
		return nil, nil
	}
	var byFile build.Memo[[]int]
	defined, err := parallel.Map(ctx, pending, func(e *entry) (indexes []int) {
		for _, name := range e.Files {
			indexes = append(indexes, byFile.Get(name, func() (indexes []int) {
				text := c.searchable(name)
				for i, want := range wants {
					if c.defines(name, text, want) {
						indexes = append(indexes, i)
					}
				}
				return indexes
			})...)
		}
		return indexes
	})
	best := make([]int, len(wants))
	for i, e := range pending {
		for _, wanted := range defined[i] {
			best[wanted] = max(best[wanted], wants[wanted].Nearness, e.nearnessTo(wants[wanted]))
		}
	}
	for i, e := range pending {
		if slices.ContainsFunc(defined[i], func(wanted int) bool { return e.nearnessTo(wants[wanted]) == best[wanted] }) {
			nearest = append(nearest, e)
		}
	}
	return nearest, err
}

func (e *entry) nearnessTo(w object.Want) int {
	if w.Home == "" {
		return 0
	}
	return tree.SharedFolders(w.Home, e.Dir)
}

// defines reports whether a part of a build has an object or a generator of the wanted name, or the wanted labels.
func (c *catalog) defines(name, text string, want object.Want) bool {
	if want.Every || len(want.Words) == 0 || slices.ContainsFunc(want.Words, func(word string) bool { return !strings.Contains(text, word) }) {
		return false
	}
	// No name has capitals, so such a word is a kind or a field.
	if !want.Labels && want.Words[0] != strings.ToLower(want.Words[0]) {
		return true
	}
	if strings.Contains(text, "{{") && c.chartOf(name) != "" {
		return false
	}
	if want.Labels {
		return slices.ContainsFunc(c.Documents(name), func(document parse.Document) bool { return hasLabels(document.Root, want.Words) })
	}
	if kustomize.IsFileName(name) && strings.Contains(text, "Generator") {
		return true
	}
	return mayBeName(text, want.Words[0]) && slices.ContainsFunc(c.Documents(name), func(document parse.Document) bool {
		return document.Root.Get("metadata", "name").Str() == want.Words[0]
	})
}

// hasLabels reports whether one map of labels, in an object or a kustomization, has all the values.
func hasLabels(root *value.Node, values []string) (found bool) {
	root.Walk(func(node *value.Node) bool {
		if slices.Contains([]string{"labels", "commonLabels", "pairs"}, node.Key()) {
			missing := slices.Clone(values)
			for _, label := range node.Fields() {
				missing = slices.DeleteFunc(missing, func(wanted string) bool { return wanted == label.Text() })
			}
			found = found || len(missing) == 0
		}
		return !found && node.Key() != "openAPIV3Schema"
	})
	return found
}

// mayMake asks for each word of a name on its own, since prefixes and templates join them.
func (c *catalog) mayMake(e *entry, want object.Want) bool {
	missing := nearmiss.Words(strings.Join(want.Words, "-"))
	if e.Format == object.Helm {
		missing = slices.DeleteFunc(missing, func(word string) bool { return strings.Contains("release-name "+e.Name, word) })
	}
	for _, name := range slices.Concat(e.Files, e.steering) {
		text := c.searchable(name)
		if mayHoldMaker(text) {
			return true
		}
		missing = slices.DeleteFunc(missing, func(word string) bool { return strings.Contains(text, word) })
	}
	return len(missing) == 0
}
