package validate

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// refusal is one of the server's errors, placed in the tree.
type refusal struct {
	*field.Error
	at path
	// node is at the path, or is its nearest ancestor if absent.
	node   *value.Node
	absent bool
	// gap is the first part of the path that is absent or empty.
	gap path
	// onKey means that the fault is the key of a map, such as a label's name.
	onKey bool
	// scope is all that a CRD's CEL rule can read; nil for any other error.
	scope *path
}

// refuse reports those of the server's errors that are faults of their own.
func (ov *objectValidator) refuse(errs field.ErrorList) {
	if len(errs) == 0 {
		return
	}
	ov.markOpenValues()
	var refusals []*refusal
	for _, err := range errs[:min(len(errs), 2*maxFaults)] {
		if r := ov.place(err); !ov.isCustom() || ov.placeCustom(r) {
			refusals = append(refusals, r)
		}
	}
	ov.reportUnknownFields()
	refusals = slices.DeleteFunc(refusals, func(r *refusal) bool {
		return ov.isFragmentOnPurpose() && !r.isWrong() || ov.isCostOfLaterVersion(r) || ov.needsCRD(r) ||
			slices.ContainsFunc(ov.uncertainPaths, func(uncertain path) bool { return ov.mayCause(uncertain, r) })
	})
	var reported []*refusal
	isShownAsPart := false
	for _, r := range refusals {
		if slices.ContainsFunc(refusals, func(other *refusal) bool { return other != r && ov.follows(r, other) }) ||
			slices.ContainsFunc(reported, r.repeats) {
			continue
		}
		lacksPart := ov.object.Role == object.Fragment && (!r.isWrong() || r.isMissing())
		if lacksPart && isShownAsPart {
			// One note is enough to say that an object is only a part.
			continue
		}
		reported = append(reported, r)
		isShownAsPart = isShownAsPart || lacksPart
		fault := rule.Fault{At: r.node, OnKey: r.onKey, Missing: r.isMissing() || lacksPart, Fix: choiceFix(r)}
		if fault.Message, fault.Help = ov.word(r); !r.isOnScalar() {
			fault.Target = r.at.name() + " " + r.Type.String() + " " + ov.detail(r)
		}
		if ov.mayBeFilledInByHand(r) {
			fault.Severity = finding.Note
			fault.Help = "This is only a note, as the word in capitals may be replaced before the file is applied."
		}
		if ov.mayBeOutdated(r.at) {
			ov.reportUnproven(InvalidField, fault, finding.Note)
		} else {
			ov.report(InvalidField, fault)
		}
	}
}

func (r *refusal) isOnScalar() bool {
	return !r.absent && r.node.Kind() != value.Map && r.node.Kind() != value.List
}

func (r *refusal) isUnset() bool { return r.absent || !r.node.IsSet() }

// repeats reports whether two errors are one fault: a value has one, however many checks it fails.
func (r *refusal) repeats(other *refusal) bool {
	if r.isUnset() && other.isUnset() && r.scope == nil {
		eitherOr := slices.Equal(r.at.parent(), other.at.parent()) && r.Detail == other.Detail && r.mentions(other.at)
		return eitherOr || slices.Equal(r.gap, other.gap)
	}
	return slices.Equal(r.at, other.at) && r.onKey == other.onKey && (r.isOnScalar() || r.onKey || r.Detail == other.Detail)
}

func (ov *objectValidator) place(err *field.Error) *refusal {
	r := &refusal{Error: err}
	r.moveTo(ov.asWritten(parsePath(ov.fieldOf(err), ov.object.Root)), ov.object.Root)
	if !ov.isCustom() || r.at.passes("metadata") {
		r.narrow(ov)
	}
	return r
}

func (r *refusal) moveTo(at path, root *value.Node) {
	node, steps := at.follow(root)
	r.at, r.node, r.absent = at, node, steps < len(at)
	if r.gap = at[:min(steps+1, len(at))]; !node.IsSet() {
		r.gap = at[:steps]
	}
}

// narrow goes down to the value or key that the error quotes, since many errors name only the map
// or list that holds it.
func (r *refusal) narrow(ov *objectValidator) {
	if (r.Type == field.ErrorTypeNotSupported || strings.HasPrefix(r.Detail, "must be '")) && !r.absent && r.node.Get("type") != nil {
		r.moveTo(r.at.child("type"), ov.object.Root)
	}
	bad := r.badText()
	if bad == "" || r.Type == field.ErrorTypeRequired {
		return
	}
	if r.isOnScalar() {
		r.onKey = bad == r.node.Key() && bad != r.node.Canonical()
		return
	}
	_, steps := r.at.follow(ov.object.Root)
	if r.absent && r.node.Kind() == value.Map && steps == len(r.at)-1 && shapeAt(ov.shape, r.at) != nil {
		return // The value is a default.
	}
	var best path
	bestRank, missing := 0, r.at[steps:]
	slices.Clip(r.at[:steps]).walk(r.node, func(at path, node *value.Node) {
		rank := 0
		switch {
		case node.Len() == 0 && node.Canonical() == bad:
			rank = 2
		case node.Key() == bad && !r.absent:
			rank = 1
		default:
			return
		}
		if len(missing) > 0 && at.name() == missing.name() {
			rank++
		}
		if rank > bestRank {
			best, bestRank = slices.Clone(at), rank
		}
	})
	if best != nil {
		r.moveTo(best, ov.object.Root)
		r.onKey = bestRank == 1
	}
}

// badText is the value that the error quotes, if that is a scalar.
func (r *refusal) badText() string {
	bad := reflect.Indirect(reflect.ValueOf(r.BadValue))
	switch {
	case !bad.IsValid():
		return ""
	case bad.Kind() == reflect.String:
		return bad.String()
	case bad.CanInt():
		return strconv.FormatInt(bad.Int(), 10)
	}
	return ""
}

func (ov *objectValidator) wrongType(at path, node *value.Node, wanted want) {
	ov.markUncertain(at)
	message, help := wordType(node, ov.shown(at, node), wanted)
	help = cmp.Or(ov.otherShape(at, node, wanted), help)
	message = fmt.Sprintf("%s: %s %s", ov.object, at.short(), message)
	ov.report(InvalidField, rule.Fault{At: node, Message: message, Help: help, Fix: typeFix(node, wanted)})
}
