package source

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

// Mask stands for a secret wherever one would be shown.
const Mask = "[secret]"

// SampleText is in every text that klint makes up for a chart's values.
const SampleText = "sample"

// Range is a stretch of text in bytes. End is one past its last.
type Range struct{ Start, End int }

// Shift moves the range to the right.
func (r Range) Shift(offset int) Range { return Range{r.Start + offset, r.End + offset} }

// MergeRanges sorts ranges, joins those that touch, and drops empty ones.
func MergeRanges(ranges []Range) (merged []Range) {
	slices.SortFunc(ranges, func(a, b Range) int { return cmp.Compare(a.Start, b.Start) })
	for _, r := range ranges {
		last := len(merged) - 1
		switch {
		case r.Start >= r.End:
		case last >= 0 && r.Start <= merged[last].End:
			merged[last].End = max(merged[last].End, r.End)
		default:
			merged = append(merged, r)
		}
	}
	return merged
}

// MaskRanges puts a mask in the place of each range. They must be merged.
func MaskRanges(text string, hidden []Range) string {
	if len(hidden) == 0 {
		return text
	}
	return maskPart(text, Range{0, len(text)}, hidden)
}

// maskPart gives a part of the text, with a mask for each range that reaches into it.
func maskPart(text string, part Range, hidden []Range) string {
	var out strings.Builder
	done := part.Start
	first, _ := slices.BinarySearchFunc(hidden, part.Start+1, func(r Range, end int) int { return cmp.Compare(r.End, end) })
	for _, r := range hidden[first:] {
		if max(r.Start, done) >= part.End {
			break
		}
		out.WriteString(text[done:max(r.Start, done)])
		out.WriteString(Mask)
		done = min(r.End, part.End)
	}
	return out.String() + text[done:part.End]
}

// blockHeader is YAML's mark for a block of text. It is all that the line of a multi-line secret shows.
var blockHeader = lazy.Regexp(`^[|>][+\d-]{0,2}$`)
