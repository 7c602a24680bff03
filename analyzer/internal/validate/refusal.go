package validate

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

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
	// onKey means that the fault is the key of a map, such as a label's name.
	onKey bool
	// scope is all that a CRD's CEL rule can read; nil for any other error.
	scope *path
}

// refuse reports those of the server's errors that are faults of their own.
func (e *exam) refuse(errs field.ErrorList) {
	if len(errs) == 0 {
		return
	}
	e.reportStrays()
	e.doubtOpenValues()
	var refusals []*refusal
	for _, err := range errs[:min(len(errs), 2*maxFaults)] {
		r := e.place(err)
		if _, custom := e.shape.(schemaShape); custom && !e.placeCustom(r) {
			continue
		}
		if !slices.ContainsFunc(e.doubts, func(doubt path) bool { return e.mayCause(doubt, r) }) {
			refusals = append(refusals, r)
		}
	}
	var reported []*refusal
	for _, r := range refusals {
		if slices.ContainsFunc(refusals, func(other *refusal) bool { return other != r && e.follows(r, other) }) ||
			slices.ContainsFunc(reported, r.repeats) {
			continue
		}
		reported = append(reported, r)
		fault := rule.Fault{At: r.node, OnKey: r.onKey}
		if fault.Message, fault.Help = e.word(r); !r.isOnScalar() {
			fault.Target = r.at.name() + " " + r.Type.String() + " " + e.scrub(r.Detail, r.node)
		}
		e.report(InvalidField, fault)
	}
}

func (r *refusal) isOnScalar() bool {
	return !r.absent && r.node.Kind() != value.Map && r.node.Kind() != value.List
}

// repeats reports whether two errors are one fault: a value has one, however many checks it fails.
func (r *refusal) repeats(other *refusal) bool {
	return slices.Equal(r.at, other.at) && r.onKey == other.onKey && (r.isOnScalar() || r.absent && r.scope == nil || r.Detail == other.Detail)
}

func (e *exam) place(err *field.Error) *refusal {
	r := &refusal{Error: err}
	r.moveTo(e.asWritten(parsePath(err.Field, e.object.Root)), e.object.Root)
	if _, custom := e.shape.(schemaShape); !custom || r.at.passes("metadata") {
		r.narrow(e)
	}
	return r
}

func (r *refusal) moveTo(at path, root *value.Node) {
	node, steps := at.follow(root)
	r.at, r.node, r.absent = at, node, steps < len(at)
}

// asWritten turns a path in the server's internal types into one in the manifest, where they differ.
func (e *exam) asWritten(at path) path {
	exists := func(p path) bool { _, steps := p.follow(e.object.Root); return steps == len(p) }
	if exists(at) {
		return at
	}
	for i, s := range at {
		before, after := at[:i], at[i+1:]
		var moved path
		switch s.key {
		case "labels", "annotations":
			moved = slices.Concat(before.child("metadata", s.key), after)
		case "securityContext", "persistentVolumeSource", "volumeSource":
			moved = slices.Concat(before, after)
		case "data":
			moved = slices.Concat(before.child("stringData"), after)
		case "metrics":
			moved = before.child("targetCPUUtilizationPercentage")
		case "serviceAccountName":
			moved = before.child("serviceAccount")
		case "clusterIPs":
			moved = before.child("clusterIP")
		case "validation", "subresources", "additionalPrinterColumns", "selectableFields":
			// Inside the server, a CRD whose versions agree keeps these once for all.
			moved = append(before.child("versions"), step{item: true}, step{key: strings.Replace(s.key, "validation", "schema", 1)})
			if exists(moved) {
				return e.asWritten(slices.Concat(moved, after))
			}
		}
		if len(moved) > i && exists(moved) {
			return moved
		}
	}
	return at
}

// narrow goes down to the value or key that the error quotes, since many errors name only the map
// or list that holds it.
func (r *refusal) narrow(e *exam) {
	bad := r.badText()
	if bad == "" || r.Type == field.ErrorTypeRequired {
		return
	}
	if r.isOnScalar() {
		r.onKey = bad == r.node.Key() && bad != r.node.Canonical()
		return
	}
	_, steps := r.at.follow(e.object.Root)
	if r.absent && r.node.Kind() == value.Map && steps == len(r.at)-1 && shapeAt(e.shape, r.at) != nil {
		return // The value is a default.
	}
	var best path
	bestRank, missing := 0, r.at[steps:]
	slices.Clip(r.at[:steps]).walk(r.node, func(at path, node *value.Node) {
		rank := 0
		switch {
		case node.Len() == 0 && (node.Canonical() == bad || e.standIns[node.Text()] == bad):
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
		r.moveTo(best, e.object.Root)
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

// follows reports whether an error would go away once the other is fixed.
func (e *exam) follows(r, other *refusal) bool {
	below := len(other.at) > len(r.at) && r.at.holds(other.at)
	switch _, custom := e.shape.(schemaShape); {
	case r.isAlternatives():
		return r.at.holds(other.at) && !other.isAlternatives() && !other.absent
	case other.isAlternatives():
		return r.absent && slices.Equal(r.at.parent(), other.at)
	case custom:
		return false
	case r.absent && r.Type != field.ErrorTypeRequired && r.badText() != "":
		// A default was copied from the faulty value, as a targetPort is from its port.
		return !other.absent && (slices.Equal(r.at.parent(), other.at.parent()) || strings.HasPrefix(r.badText(), cmp.Or(other.badText(), "\x00")))
	case r.absent && other.absent:
		return len(other.at) < len(r.at) && other.at.holds(r.at) || e.linked(other.at, r) && r.Type != field.ErrorTypeRequired
	case below:
		return r.Type == field.ErrorTypeInvalid && r.at.passes("selector")
	case r.Type == field.ErrorTypeNotFound && e.declaresVolume(r):
		return true // The server forgets a volume that has a fault.
	}
	return !r.isLocal() && (other.isLocal() || other.absent || other.at.name() == "selector") && e.linked(other.at, r) &&
		(r.Type != field.ErrorTypeNotFound || other.at.name() == "name")
}

func (e *exam) wrongType(at path, node *value.Node, wanted want) {
	e.doubt(at)
	message, help := wordType(node, wanted)
	e.report(InvalidField, rule.Fault{At: node, Message: fmt.Sprintf("%s: %s %s", e.object, at.short(), message), Help: help})
}
