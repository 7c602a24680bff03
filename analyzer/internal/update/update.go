// Package update judges what a change does to the objects that a cluster already has: the edits that the API server
// refuses, and the data that is lost on the way. Two trees of git, a plan and a preview all become a Change.
package update

import (
	"context"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/validate"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// The ids of the rules that this package reports.
const (
	ImmutableField    = "immutable-field"
	DestructiveChange = "destructive-change"
)

// Change is what becomes of each object.
type Change struct {
	// pairs are the objects that both sides have.
	pairs          []pair
	removed, added []*object.Object
	// storage holds the StorageClasses and PersistentVolumes of the earlier side.
	storage []*object.Object
	history history
}

// pair is one object on both sides.
type pair struct {
	before, after *object.Object
	// replaced means that a plan or a reinstall deletes the one and creates the other.
	replaced  bool
	reinstall *reinstall
}

// history answers what git and a plan know in different ways.
type history interface {
	// fateOf says what becomes of an earlier object that its owner no longer lists.
	fateOf(before *object.Object) fate
	// sameOwner reports whether an earlier and a later object are applied by one deployer, build or stack.
	sameOwner(before, after *object.Object) bool
	// relate compares the clusters of an earlier object and any other.
	relate(before, other *object.Object) object.Relation
	// isMadeAnew reports whether each apply gives a later object another name, although klint's renders do not.
	isMadeAnew(after *object.Object) bool
	// editedValues returns both sides of each edited file of values that the chart of an earlier object is given.
	editedValues(before *object.Object) [][2]*value.Node
}

// fate is what becomes of an object that is no longer listed.
type fate struct {
	outcome outcome
	// reason completes "it is kept, as ...".
	reason string
}

type outcome uint8

const (
	// undecided objects may still be listed by something that klint could not render.
	undecided outcome = iota
	// unpruned objects have no deployer that is known to delete them.
	unpruned
	kept
	deleted
)

func keptAs(reason string) fate { return fate{kept, reason} }

// Judge holds the API servers that a change is held against.
type Judge struct {
	// Earlier and Later have the CRDs of each side.
	Earlier, Later *validate.Validator
	// Older is Later for the second guess at the Kubernetes version. It is nil if the user stated one.
	Older *validate.Validator
}

// Finding is one that belongs to a unit: the later one if it has the object, else the earlier one.
type Finding struct {
	finding.Finding
	Unit *object.Unit
	// Before is the earlier side of the object, whose secrets the finding must not show either.
	Before *object.Object
	// Removed is where the earlier side has the value, if it is the removal of that which is refused.
	Removed source.Span
}

// Check returns the findings of both rules.
func (j Judge) Check(ctx context.Context, change *Change) ([]Finding, error) {
	refusals, err := j.refusals(ctx, change)
	if err != nil {
		return nil, err
	}
	var findings []Finding
	var replacements []refusal
	for _, refused := range refusals {
		if refused.replaced || refused.forced {
			replacements = append(replacements, refused)
		} else {
			findings = append(findings, refused.finding())
		}
	}
	return append(findings, change.losses(replacements)...), nil
}

func newFinding(id string, fault rule.Fault, before *object.Object) Finding {
	if fault.Object.Unit.IsParked() && fault.Severity > finding.Note {
		fault.Severity = finding.Note
		fault.Help += " This is only a note, as " + fault.Object.Unit.Standing.Reason + "."
	}
	return Finding{Finding: fault.Finding(id, finding.Error), Unit: fault.Object.Unit, Before: before}
}
