package validate

import (
	"cmp"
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

// objectValidator judges one object.
type objectValidator struct {
	object  *object.Object
	version kinds.Version
	// literal reads placeholders as plain text, for the descriptions and patterns of a CRD.
	literal bool

	admission *admission
	// plural is the name of the resource, if a CRD gives it.
	plural string

	basis basis
	// shape tells which fields the kind has.
	shape shape
	// unknownFields are the keys that the kind does not have. They are reported last.
	unknownFields []path
	// uncertainPaths hold dummy values, or lack what the author meant. Errors that depend on them are dropped.
	uncertainPaths []path
	dummyValues    map[string]string

	result
	cut bool
}

// result is the verdict on one object.
type result struct {
	findings      []finding.Finding
	denials       []denial
	withoutSchema bool
}

func (ov *objectValidator) report(id string, fault rule.Fault) {
	if len(ov.findings) < maxFaults {
		fault.Object = ov.object
		ov.findings = append(ov.findings, fault.Finding(id, finding.Error))
	} else if !ov.cut {
		ov.cut = true
		ov.findings[maxFaults-1].Help += fmt.Sprintf(" This object has more faults than the %d that are shown.", maxFaults)
	}
}

func (ov *objectValidator) isCustom() bool {
	_, custom := ov.shape.(schemaShape)
	return custom
}

// isUncertain reports whether the field, or one that holds it, is not as the server will see it.
func (ov *objectValidator) isUncertain(at path) bool {
	return slices.ContainsFunc(ov.uncertainPaths, func(uncertain path) bool { return uncertain.holds(at) })
}

func (ov *objectValidator) markUncertain(at path) {
	ov.uncertainPaths = append(ov.uncertainPaths, slices.Clone(at))
}

// dummyValue is text that nearly every field accepts, in place of each placeholder. Equal placeholders get equal
// text, so that a selector still matches its labels, and different ones are no duplicates.
func (ov *objectValidator) dummyValue(node *value.Node) string {
	if ov.dummyValues == nil {
		ov.dummyValues = map[string]string{}
	}
	fresh := dummyPrefix + strconv.Itoa(len(ov.dummyValues))
	written := cmp.Or(node.Text(), fresh)
	if _, seen := ov.dummyValues[written]; !seen {
		ov.dummyValues[written] = fresh
	}
	if len(written) > longestFilled {
		return written
	}
	if isOpen(node) && ownText(node) != "" {
		return value.Fill(written, ov.dummyValues[written])
	}
	return ov.dummyValues[written]
}

const dummyPrefix = "unknown"

// longestFilled spares the search through a whole file, such as a dashboard. A field that takes one takes any text.
const longestFilled = 4096

// isDummyValue also holds for text that was made from a dummy value.
func (ov *objectValidator) isDummyValue(text string) bool {
	for _, dummy := range ov.dummyValues {
		if strings.Contains(text, dummy) {
			return true
		}
	}
	return false
}

// isOpen reports whether the value is filled in later, by a tool or by a person.
func isOpen(node *value.Node) bool { return node.IsUnknown() || value.HasFillInMarker(node.Str()) }

func isOpenKey(key string) bool { return value.HasPlaceholder(key) || value.HasFillInMarker(key) }

func (ov *objectValidator) fromPulumi() bool {
	format := ov.object.Unit.Format
	return format == object.PulumiState || format == object.PulumiPreview || format == object.PulumiPlan
}

func inState(o *object.Object) bool {
	return o.Unit.Format == object.PulumiState || o.Unit.Format == object.TerraformState
}

// wasStored reports whether a server has accepted the object before: it is in a state, or an export.
func (ov *objectValidator) wasStored() bool {
	return inState(ov.object) || ov.object.Get("metadata", "uid").Str() != "" && ov.object.Get("metadata", "creationTimestamp").IsSet()
}
