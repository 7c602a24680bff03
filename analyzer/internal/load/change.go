package load

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Sides are the two trees of a change. What is the same in both is read and rendered once.
type Sides struct {
	Before, After *Input
	// edited holds the units that the change itself makes different.
	edited map[unitID]bool
}

// unitID is what a unit is known by on either side.
type unitID struct {
	format object.Format
	name   string
}

func (e *entry) id() unitID { return unitID{e.Format, e.Name} }

func isChecked(e *entry) bool { return e.checked }

// Pair is one unit on both sides. A side has none if the change adds or removes it, and several if deployers share a name.
type Pair struct {
	Before, After []*object.Unit
	id            unitID
}

// Format is that of the units.
func (p *Pair) Format() object.Format { return p.id.format }

// ReadSides checks the units that use one of the edited files, or that differ for another reason.
func ReadSides(ctx context.Context, before, after Request, files []string) (*Sides, error) {
	before.Host.Render = render.Remember(before.Host.renderer())
	from := newReaders(before)
	from.manifests = &build.Memo[*file]{}
	earlier, err := open(ctx, before, from)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(after.Paths, func(name string) bool { _, err := after.Tree.Stat(name); return err != nil }) {
		// A path that is gone leads to no unit, so those that held it stand in.
		after.Paths = slices.Compact(slices.Sorted(slices.Values(slices.Concat(after.Paths, earlier.namedFolders()))))
	}
	later, err := earlier.openOther(ctx, after, files)
	if err != nil {
		return nil, err
	}
	s := &Sides{Before: earlier, After: later, edited: differing(earlier, later, files)}
	isEdited := func(e *entry) bool { return s.edited[e.id()] }
	earlier.mark(isEdited)
	later.mark(isEdited)
	// One outside the named paths is loaded all the same, since it may lend to those inside.
	return s, s.load(ctx, isEdited)
}

func (in *Input) namedFolders() (dirs []string) {
	for _, e := range in.entries() {
		if e.uses(in.catalog.request.Covers) {
			dirs = append(dirs, e.Dir)
		}
	}
	return dirs
}

// openOther opens a tree that differs from this one in these files.
func (in *Input) openOther(ctx context.Context, request Request, files []string) (*Input, error) {
	request.Host = in.catalog.request.Host
	from := newReaders(request)
	from.manifests = &build.Memo[*file]{}
	from.inherit(in.catalog.readers, build.NewEdits(files))
	return open(ctx, request, from)
}

func (in *Input) byID() map[unitID][]*entry {
	grouped := map[unitID][]*entry{}
	for _, e := range in.entries() {
		grouped[e.id()] = append(grouped[e.id()], e)
	}
	return grouped
}

// differing finds the units that use an edited file, are on one side only, or are made of other files or objects.
func differing(earlier, later *Input, files []string) map[unitID]bool {
	edits := build.NewEdits(files)
	// Whether an absent path is a fault depends on what git ignores.
	ignoresAnew := slices.ContainsFunc(files, func(name string) bool { return path.Base(name) == ".gitignore" })
	// A plain file goes by the name of its link, where a build lists the target too.
	behindLink := func(name string) bool {
		return later.catalog.Tree.IsLinked(name) && earlier.catalog.reread(name) != later.catalog.reread(name)
	}
	same := func(a, b *entry) bool {
		switch {
		case a.uses(edits.Cover), b.uses(edits.Cover), !slices.Equal(a.Files, b.Files), ignoresAnew && len(a.Absent) > 0:
			return false
		case b.unit != nil && !b.unit.Built && slices.ContainsFunc(b.Files, behindLink):
			return false
		}
		return a.unit == nil || b.unit == nil || slices.EqualFunc(a.unit.Objects, b.unit.Objects, (*object.Object).Equal)
	}
	differs, before, after := map[unitID]bool{}, earlier.byID(), later.byID()
	for _, side := range []map[unitID][]*entry{before, after} {
		for id := range side {
			if _, compared := differs[id]; !compared {
				differs[id] = !slices.EqualFunc(before[id], after[id], same)
			}
		}
	}
	return differs
}

// reread returns a file's text afresh, since what is remembered of a link may be the other side's.
func (c *catalog) reread(name string) string {
	text, _ := tree.Read(c.Tree, name, source.MaxManifestBytes, 0)
	return text
}

// load renders the chosen units of both sides at once.
func (s *Sides) load(ctx context.Context, chosen func(*entry) bool) error {
	failures, err := parallel.Map(ctx, []*Input{s.Before, s.After}, func(side *Input) error {
		return side.load(ctx, slices.DeleteFunc(side.pending(), func(e *entry) bool { return !chosen(e) }))
	})
	if err != nil {
		return err
	}
	return errors.Join(failures...)
}

// pairs lists the chosen units that are loaded.
func (s *Sides) pairs(chosen func(*entry) bool) (pairs []*Pair) {
	byID := map[unitID]*Pair{}
	for _, side := range []*Input{s.After, s.Before} {
		for _, e := range side.entries() {
			if e.unit == nil || !chosen(e) || !side.mayLend(e) {
				continue
			}
			if byID[e.id()] == nil {
				byID[e.id()] = &Pair{id: e.id()}
				pairs = append(pairs, byID[e.id()])
			}
			if pair := byID[e.id()]; side == s.After {
				pair.After = append(pair.After, e.unit)
			} else {
				pair.Before = append(pair.Before, e.unit)
			}
		}
	}
	return pairs
}

// Edited lists the units that the change itself makes different.
func (s *Sides) Edited() []*Pair { return s.pairs(func(e *entry) bool { return s.edited[e.id()] }) }

// Bystanders loads the builds that show one of the traces. It lists them with the other units in
// the named paths that are loaded and not checked.
func (s *Sides) Bystanders(ctx context.Context, traces object.Traces) ([]*Pair, error) {
	named := func(e *entry) bool { return e.uses(s.After.catalog.request.Covers) }
	if !traces.IsEmpty() {
		shared := map[string]bool{}
		for _, pair := range s.Edited() {
			for _, unit := range pair.After {
				for _, name := range unit.Files {
					shared[name] = shared[name] || unit.Built
				}
			}
		}
		builds, err := s.After.catalog.dependents(ctx, slices.DeleteFunc(s.After.pending(), func(e *entry) bool { return !named(e) }), traces, shared)
		if err != nil {
			return nil, err
		}
		chosen := map[unitID]bool{}
		for _, e := range builds {
			chosen[e.id()] = true
		}
		if err := s.load(ctx, func(e *entry) bool { return chosen[e.id()] }); err != nil {
			return nil, err
		}
	}
	return s.pairs(func(e *entry) bool { return !s.edited[e.id()] && named(e) }), nil
}

// Check gives further units the rules, on both sides.
func (s *Sides) Check(ctx context.Context, pairs []*Pair) error {
	chosen := map[unitID]bool{}
	for _, pair := range pairs {
		chosen[pair.id] = true
	}
	return s.check(ctx, func(e *entry) bool { return chosen[e.id()] })
}

// CheckAll gives every unit in the named paths the rules, on both sides.
func (s *Sides) CheckAll(ctx context.Context) error {
	return s.check(ctx, func(*entry) bool { return true })
}

func (s *Sides) check(ctx context.Context, chosen func(*entry) bool) error {
	s.Before.mark(chosen)
	s.After.mark(chosen)
	return s.load(ctx, isChecked)
}

// Earlier checks, in an earlier tree, all that may have the faults which the later tree has in the
// files at fault. The edited files lead from it to the later tree.
func (s *Sides) Earlier(ctx context.Context, request Request, edited []string, atFault map[string]bool) (earlier *Input, err error) {
	if earlier = s.Before; request.Tree != earlier.catalog.request.Tree {
		if earlier, err = s.After.openOther(ctx, request, edited); err != nil {
			return nil, err
		}
	}
	edits, later := build.NewEdits(edited), s.After.byID()
	earlier.mark(func(e *entry) bool {
		counterparts := later[e.id()]
		return len(counterparts) == 0 || slices.ContainsFunc(counterparts, isChecked) || e.uses(edits.Cover)
	})
	// A change can bring in files, such as a base, whose old faults lie in units that it does not reach.
	unseen := maps.Clone(atFault)
	for _, e := range earlier.entries() {
		for _, name := range e.Files {
			if e.checked {
				delete(unseen, name)
			}
		}
	}
	earlier.mark(func(e *entry) bool { return e.uses(func(name string) bool { return unseen[name] }) })
	return earlier, earlier.load(ctx, slices.DeleteFunc(earlier.pending(), func(e *entry) bool { return !e.checked }))
}
