package validate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// maxFaults bounds the findings on one object, since locating each takes a search of it.
const maxFaults = 200

// exam is the judging of one object.
type exam struct {
	object  *object.Object
	version kinds.Version
	// literal reads placeholders as plain text, for the descriptions and patterns of a CRD.
	literal bool

	// shape tells which fields the kind has.
	shape shape
	// strays are the keys that it does not have, yet to be reported.
	strays []path
	// doubts are where the server would see another value than its code was given here.
	doubts   []path
	standIns map[string]string

	result
	cut bool
}

// result is the verdict on one object.
type result struct {
	findings      []finding.Finding
	withoutSchema bool
}

func (e *exam) report(id string, fault rule.Fault) {
	if len(e.findings) < maxFaults {
		fault.Object = e.object
		e.findings = append(e.findings, fault.Finding(id, finding.Error))
	} else if !e.cut {
		e.cut = true
		e.findings[maxFaults-1].Help += fmt.Sprintf(" This object has more faults than the %d that are shown.", maxFaults)
	}
}

func (e *exam) isCustom() bool {
	_, custom := e.shape.(schemaShape)
	return custom
}

// inDoubt reports whether the field, or one that holds it, is not as the server will see it.
func (e *exam) inDoubt(at path) bool {
	return slices.ContainsFunc(e.doubts, func(doubt path) bool { return doubt.holds(at) })
}

func (e *exam) doubt(at path) { e.doubts = append(e.doubts, slices.Clone(at)) }

// standIn is text that nearly every field accepts. Equal placeholders get equal text, so that a
// selector still matches its labels, and different ones are no duplicates.
func (e *exam) standIn(node *value.Node) string {
	if e.standIns == nil {
		e.standIns = map[string]string{}
	}
	fresh := standInPrefix + strconv.Itoa(len(e.standIns))
	written := node.Text()
	if written == "" {
		written = fresh
	}
	if _, seen := e.standIns[written]; !seen {
		e.standIns[written] = fresh
	}
	return e.standIns[written]
}

const standInPrefix = "unknown"

// isStandIn also holds for a name that was generated from one.
func (e *exam) isStandIn(text string) bool {
	rest, ok := strings.CutPrefix(text, standInPrefix)
	number, err := strconv.Atoi(strings.TrimSuffix(rest, generatedSuffix))
	return ok && err == nil && number < len(e.standIns)
}

// isOpen reports whether the value is filled in later, by a tool or by a person.
func isOpen(node *value.Node) bool { return node.IsUnknown() || value.IsBlank(node.Str()) }

func isOpenKey(key string) bool { return value.HasPlaceholder(key) || value.IsBlank(key) }

func (e *exam) fromPulumi() bool {
	format := e.object.Unit.Format
	return format == object.PulumiState || format == object.PulumiPreview || format == object.PulumiPlan
}

func inState(o *object.Object) bool {
	return o.Unit.Format == object.PulumiState || o.Unit.Format == object.TerraformState
}

// wasStored reports whether a server has accepted the object before: it is in a state, or an export.
func (e *exam) wasStored() bool {
	return inState(e.object) || e.object.Get("metadata", "uid").Str() != "" && e.object.Get("metadata", "creationTimestamp").IsSet()
}
