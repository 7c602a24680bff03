package load

import (
	"cmp"
	"context"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
)

// uses reports whether a unit depends on a path that fits.
func (e *entry) uses(fits func(name string) bool) bool {
	return slices.ContainsFunc(e.Files, fits) || slices.ContainsFunc(e.Absent, fits) || slices.ContainsFunc(e.steering, fits)
}

// entries lists the units in one order, whichever were loaded first.
func (in *Input) entries() []*entry { return slices.Concat(in.plain, in.catalog.builds) }

// mark gives the chosen units the rules, as far as they use a path that the user named. It returns those that it added.
func (in *Input) mark(chosen func(*entry) bool) (marked []*entry) {
	for _, e := range in.entries() {
		if !e.checked && chosen(e) && e.uses(in.catalog.request.Covers) {
			e.checked, marked = true, append(marked, e)
		}
	}
	return marked
}

func (in *Input) load(ctx context.Context, builds []*entry) error {
	err := in.catalog.render(ctx, builds)
	in.gather()
	return err
}

func (in *Input) gather() {
	in.Units, in.Checked, in.Skipped = nil, nil, slices.Clip(in.skipped)
	noted := map[finding.Skip]bool{}
	for _, e := range in.entries() {
		if !in.hasUnitOf(e) {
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

// hasUnitOf reports whether an entry is loaded, and counts among the Units.
func (in *Input) hasUnitOf(e *entry) bool { return e.unit != nil && (!e.unit.Built || in.mayLend(e)) }

// mayLend is false for what lies outside an input that the user calls complete.
func (in *Input) mayLend(e *entry) bool {
	return !in.catalog.Settings.Complete || e.uses(in.catalog.request.Covers)
}

// HasPending reports whether More could load anything.
func (in *Input) HasPending() bool { return len(in.pending()) > 0 }

// pending lists the builds that could still be loaded.
func (in *Input) pending() []*entry {
	return slices.DeleteFunc(slices.Clone(in.catalog.builds), func(e *entry) bool { return e.unit != nil || !in.mayLend(e) })
}

// smallestFirst orders builds of which any one may do, since a small one renders sooner.
func smallestFirst(builds []*entry) []*entry {
	return slices.SortedStableFunc(slices.Values(builds), func(a, b *entry) int { return cmp.Compare(len(a.Files), len(b.Files)) })
}
