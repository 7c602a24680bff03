package load

import (
	"context"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load/kustomize"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
)

// Want is an absent target that a unit which is not loaded yet may supply.
type Want struct {
	// Words are the name or the label values that were sought.
	Words []string
	// Fault is true if the absence gives a warning or an error.
	Fault bool
}

// uses reports whether a build depends on one of the paths, or on a file below one.
func (e *entry) uses(paths []string) bool {
	return slices.ContainsFunc(slices.Concat(e.Files, e.Absent, e.steering), func(name string) bool { return discover.Covers(paths, name) })
}

// check gives the builds the rules, as far as they use a path that the user named.
func (in *Input) check(ctx context.Context, builds []*entry) error {
	builds = slices.DeleteFunc(slices.Clone(builds), func(e *entry) bool { return !e.uses(in.catalog.request.Paths) })
	for _, e := range builds {
		e.checked = true
	}
	if err := in.catalog.render(ctx, builds); err != nil {
		return err
	}
	in.gather()
	return in.lendCRDs(ctx)
}

// gather lists the units in one order, whichever were loaded first.
func (in *Input) gather() {
	in.Units = slices.Clone(in.plain)
	in.Checked = slices.DeleteFunc(slices.Clone(in.plain), func(unit *object.Unit) bool { return !slices.ContainsFunc(unit.Files, in.catalog.request.Covers) })
	in.Skipped = slices.Clip(in.skipped)
	noted := map[finding.Skip]bool{}
	for _, e := range in.catalog.builds {
		if e.unit == nil || !e.checked && in.catalog.Settings.Complete {
			continue
		}
		e.attachUnlisted()
		if in.Units = append(in.Units, e.unit); !e.checked {
			continue
		}
		in.Checked = append(in.Checked, e.unit)
		for _, fault := range e.unit.Faults {
			if skip := (finding.Skip{File: fault.At.File(), Reason: fault.Message}); fault.Rule == finding.RenderFailed && fault.Severity == finding.Note && !noted[skip] {
				in.Skipped, noted[skip] = append(in.Skipped, skip), true
			}
		}
	}
}

func (in *Input) pending() []*entry {
	if in.catalog.Settings.Complete {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(in.catalog.builds), func(e *entry) bool { return e.unit != nil })
}

// lend loads builds for their targets alone.
func (in *Input) lend(ctx context.Context, builds []*entry) error {
	err := in.catalog.render(ctx, builds)
	in.gather()
	return err
}

// lendCRDs loads the builds that may define the custom kinds of the checked units.
func (in *Input) lendCRDs(ctx context.Context) error {
	pending := in.pending()
	if len(pending) == 0 {
		return nil
	}
	var groups []string
	for _, unit := range in.Checked {
		for _, o := range unit.Objects {
			if !o.BuiltIn() && !slices.Contains(groups, o.Group) {
				groups = append(groups, o.Group)
			}
		}
	}
	if len(groups) == 0 {
		return nil
	}
	lenders, err := in.catalog.mentions(ctx, pending, func(_, text string) bool {
		return strings.Contains(text, "openAPIV3Schema") && slices.ContainsFunc(groups, func(group string) bool { return strings.Contains(text, group) })
	})
	if err != nil {
		return err
	}
	return in.lend(ctx, lenders)
}

// More loads the further units that could supply the wanted targets, and reports whether there were any.
func (in *Input) More(ctx context.Context, wants []Want) (bool, error) {
	pending := in.pending()
	if len(pending) == 0 || len(wants) == 0 {
		return false, nil
	}
	c := in.catalog
	lenders, err := c.mentions(ctx, pending, func(name, text string) bool {
		return slices.ContainsFunc(wants, func(want Want) bool { return c.defines(name, text, want) })
	})
	if err != nil {
		return false, err
	}
	// Before a fault is reported, whatever could put its name together, or make it unseen, is asked.
	if len(lenders) == 0 && slices.ContainsFunc(wants, func(want Want) bool { return want.Fault }) {
		lenders = slices.DeleteFunc(pending, func(e *entry) bool {
			return !slices.ContainsFunc(wants, func(want Want) bool { return want.Fault && c.mayMake(e, want) })
		})
	}
	return len(lenders) > 0, in.lend(ctx, lenders)
}

// defines reports whether a part of a kustomization has an object, or a generator, of the wanted name.
func (c *catalog) defines(name, text string, want Want) bool {
	// No name has capitals, so such a word is a kind or a field.
	if len(want.Words) > 0 && want.Words[0] != strings.ToLower(want.Words[0]) {
		return !slices.ContainsFunc(want.Words, func(word string) bool { return !strings.Contains(text, word) })
	}
	if len(want.Words) != 1 || !strings.Contains(text, want.Words[0]) || strings.Contains(text, "{{") && c.chartOf(name) != "" {
		return false
	}
	if kustomize.IsFileName(name) && strings.Contains(text, "Generator") {
		return true
	}
	return mayBeName(text, want.Words[0]) && slices.ContainsFunc(c.Documents(name), func(document parse.Document) bool {
		return document.Root.Get("metadata", "name").Str() == want.Words[0]
	})
}

// mayBeName spares the parsing of text in which the word only stands right after other keys than name.
func mayBeName(text, word string) bool {
	for {
		before, after, found := strings.Cut(text, word)
		if !found {
			return false
		}
		key, isValue := strings.CutSuffix(strings.TrimRight(before, ` "'`), ":")
		if !isValue || word == "" || strings.HasSuffix(strings.TrimRight(key, ` "'`), "name") {
			return true
		}
		text = after
	}
}

// mayHoldMaker reports whether text has a custom resource, such as a HelmRelease or an operator's.
func mayHoldMaker(text string) bool {
	for _, rest := range strings.Split("\n"+text, "\napiVersion:")[1:] {
		version, _, _ := strings.Cut(rest, "\n")
		if kind := kinds.Parse(strings.Trim(version, " \r\"'"), ""); !kind.BuiltIn() && !strings.HasSuffix(kind.Group, ".k8s.io") && !strings.Contains(version, "{{") {
			return true
		}
	}
	return false
}

// mayMake asks for each word of a name on its own, since prefixes and templates join them.
func (c *catalog) mayMake(e *entry, want Want) bool {
	missing := nearmiss.Words(strings.Join(want.Words, "-"))
	if e.Format == object.Helm {
		missing = slices.DeleteFunc(missing, func(word string) bool { return strings.Contains("release-name "+e.Name, word) })
	}
	for _, name := range slices.Concat(e.Files, e.steering) {
		text, _ := c.Text(name)
		if mayHoldMaker(text) {
			return true
		}
		missing = slices.DeleteFunc(missing, func(word string) bool { return strings.Contains(text, word) })
	}
	return len(missing) == 0
}
