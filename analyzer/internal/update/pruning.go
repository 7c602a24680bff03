package update

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// longestChain ends the search through deployers that apply each other.
const longestChain = 16

func (h *gitHistory) fateOf(before *object.Object) fate { return h.fateWithin(before, longestChain) }

func (h *gitHistory) fateWithin(before *object.Object, steps int) fate {
	unit := before.Unit
	successor := h.successors[unit]
	switch {
	case successor != nil:
		return h.fateOfUnlisted(before, successor)
	case unit.Deployer != nil:
		if ofDeployer := h.fateOfDeployer(unit.Deployer, steps); ofDeployer.outcome != deleted {
			return ofDeployer
		}
		return toolOf(unit).onDeletion(before)
	case h.mayBeUnread(before):
		return fate{}
	}
	return fate{outcome: unpruned}
}

// fateOfUnlisted is for an object that a build has lost. Its protection counts only if the live object already has it,
// and a deployer that starts to prune also prunes what it applied before.
func (h *gitHistory) fateOfUnlisted(before *object.Object, successor *object.Unit) fate {
	hasOpenName := func(o *object.Object) bool { return o.GroupKind == before.GroupKind && o.NameUnknown }
	if rendersLess(before.Unit, successor) || slices.ContainsFunc(successor.Objects, hasOpenName) && !before.NameUnknown {
		return fate{}
	}
	earlier := toolOf(before.Unit).onRemoval(before)
	if later := toolOf(successor).onRemoval(before); later.outcome == deleted {
		return later
	}
	return earlier
}

// rendersLess reports whether klint sees less of a build than before, so that what it misses may still be there.
func rendersLess(unit, successor *object.Unit) bool {
	gaps := func(side *object.Unit) int {
		count := len(side.Unread)
		for _, fault := range side.Faults {
			if fault.Rule == finding.RenderFailed && fault.Object == "" {
				count++
			}
		}
		return count
	}
	return successor.Rendering() == object.NotRendered || gaps(successor) > gaps(unit)
}

// fateOfDeployer is for a deployer whose build the later tree lacks.
func (h *gitHistory) fateOfDeployer(deployer *object.Object, steps int) fate {
	if set := deployer.MadeBy; set != nil {
		if h.remains(set) {
			return h.fateOfApplication(set)
		}
		deployer = set
	}
	switch {
	case steps == 0, h.remains(deployer):
		return fate{}
	case deployer.Unit == nil:
		return fate{outcome: deleted}
	}
	own := h.fateWithin(deployer, steps-1)
	switch own.outcome {
	case unpruned:
		// Whoever applied the deployer by hand will delete it too.
		return fate{outcome: deleted}
	case kept:
		return keptAs(deployer.String() + " is not pruned")
	default:
		return own
	}
}

// fateOfApplication is for an Application that its ApplicationSet seems to make no more.
func (h *gitHistory) fateOfApplication(set *object.Object) fate {
	for _, later := range h.later[nameOf(set)] {
		isNotRendered := func(fault finding.Finding) bool {
			return fault.Rule == finding.RenderFailed && fault.Object == later.ID()
		}
		if slices.ContainsFunc(later.Unit.Faults, isNotRendered) {
			return fate{}
		}
	}
	if policy := set.Get("spec", "syncPolicy", "applicationsSync").Str(); policy == "create-only" || policy == "create-update" {
		return keptAs(set.String() + " deletes no Application")
	}
	return fate{outcome: deleted}
}

// mayBeUnread reports whether an object that nothing deploys may only be out of klint's sight: its file is broken now,
// or its build has become a part of another.
func (h *gitHistory) mayBeUnread(before *object.Object) bool {
	if _, edited := slices.BinarySearch(h.Edits.Files, before.Root.Span().File()); !edited {
		return true
	}
	file := h.laterFile(before)
	return slices.ContainsFunc(h.Later, func(unit *object.Unit) bool {
		return slices.ContainsFunc(unit.Unread, func(unread object.Unread) bool { return unread.File == file })
	})
}
