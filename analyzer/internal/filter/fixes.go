package filter

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// DropUnsafeFixes takes the fix from each finding of a unit that a tool writes, or whose value has a second use without that fault.
// writtenAt leads from a value to the place that a fix would edit.
func DropUnsafeFixes(findings []finding.Finding, unit *object.Unit, writtenAt func(source.Span) source.Span) {
	if !slices.ContainsFunc(findings, func(found finding.Finding) bool { return found.Fix != nil }) {
		return
	}
	placeOf := func(at source.Span) place {
		at = writtenAt(at)
		return place{file: at.File(), line: at.Line, column: at.Column}
	}
	// otherUses counts the values at a place, less those with a fault.
	otherUses := map[place]int{}
	for _, found := range findings {
		if found.Fix != nil {
			otherUses[placeOf(found.At)]--
		}
	}
	for _, o := range unit.Objects {
		o.Root.Walk(func(node *value.Node) bool {
			if uses, hasFix := otherUses[placeOf(node.ValueSpan())]; hasFix && node.Text() != "" {
				otherUses[placeOf(node.ValueSpan())] = uses + 1
			}
			return true
		})
	}
	for i, found := range findings {
		if len(unit.Resources) > 0 || found.Severity == finding.Note || otherUses[placeOf(found.At)] > 0 {
			findings[i].Fix = nil
		}
	}
}
