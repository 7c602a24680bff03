package nearmiss

import (
	"slices"
	"unicode"
)

// Index finds the typos of a name among many without comparing it with each. Two names that are
// one edit apart are equal once at most one letter is dropped from each, so those forms are its keys.
type Index struct {
	byForm map[string][]string
}

// NewIndex indexes distinct names.
func NewIndex(names []string) *Index {
	index := &Index{byForm: map[string][]string{}}
	for _, name := range names {
		for _, form := range forms(name) {
			index.byForm[form] = append(index.byForm[form], name)
		}
	}
	return index
}

// Typos returns, sorted, the indexed names for which Typo holds.
func (x *Index) Typos(name string) []string {
	var found []string
	for _, form := range forms(name) {
		for _, candidate := range x.byForm[form] {
			if Typo(name, candidate) {
				found = append(found, candidate)
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func forms(name string) []string {
	const longestName = 253
	whole := squash(name)
	all := []string{whole}
	if len(whole) > longestName {
		return all
	}
	for i := range len(whole) {
		if repeated := i > 0 && whole[i] == whole[i-1]; !repeated && !unicode.IsDigit(rune(whole[i])) {
			all = append(all, whole[:i]+whole[i+1:])
		}
	}
	return all
}
