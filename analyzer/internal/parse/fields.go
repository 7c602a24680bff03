package parse

import (
	"fmt"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// smallMap is the size up to which comparing keys beats hashing them.
const smallMap = 16

// firstRepeat returns the index of the first field whose key came before, or -1.
func firstRepeat(fields []value.Node) int {
	if len(fields) <= smallMap {
		for i := 1; i < len(fields); i++ {
			for j := range i {
				if fields[j].Key() == fields[i].Key() {
					return i
				}
			}
		}
		return -1
	}
	seen := make(map[string]bool, smallMap)
	for i := range fields {
		if seen[fields[i].Key()] {
			return i
		}
		seen[fields[i].Key()] = true
	}
	return -1
}

// dropRepeats keeps the last value of each key, as kubectl does, and reports the repeats.
func dropRepeats(fields []value.Node, faults *[]finding.Finding) []value.Node {
	if firstRepeat(fields) < 0 {
		return fields
	}
	position := make(map[string]int, len(fields))
	kept := fields[:0]
	for _, field := range fields {
		i, repeated := position[field.Key()]
		if !repeated {
			position[field.Key()] = len(kept)
			kept = append(kept, field)
			continue
		}
		*faults = append(*faults, duplicateFault(&kept[i], &field))
		kept[i] = field
	}
	return kept
}

func duplicateFault(first, second *value.Node) finding.Finding {
	fault := finding.Finding{
		Rule: finding.DuplicateKey, Severity: finding.Error, At: second.KeySpan(), Target: second.Key(),
		Message: fmt.Sprintf("the key %q is given twice, so its first value is silently lost", second.ShownKey()),
		Help:    "Merge the two values under one key, or remove one.",
		Related: []source.Related{{Message: "the first one", At: first.KeySpan()}},
	}
	if first.Equal(second) {
		fault.Severity, fault.Help = finding.Warning, "Remove one of them."
		fault.Message = fmt.Sprintf("the key %q is given twice with the same value, which Kustomize refuses", second.ShownKey())
	}
	return fault
}

// splitJoined separates objects that were written one after another with no --- between them.
func splitJoined(fields []value.Node, faults *[]finding.Finding) [][]value.Node {
	var objects [][]value.Node
	for {
		at := firstRepeat(fields)
		if at < 0 || !isObject(fields[:at]) || !isObject(fields[at:]) {
			return append(objects, fields)
		}
		*faults = append(*faults, finding.Finding{
			Rule: finding.DuplicateKey, Severity: finding.Error, At: fields[at].KeySpan(), Target: fields[at].Key(),
			Message: "a second object starts here with no --- before it, so kubectl silently creates only the last one",
			Help:    "Add a line with --- above this one.",
		})
		objects, fields = append(objects, fields[:at:at]), fields[at:]
	}
}

func isObject(fields []value.Node) bool {
	has := func(key string) bool {
		return slices.ContainsFunc(fields, func(field value.Node) bool { return field.Key() == key })
	}
	return has("kind") && has("metadata")
}
