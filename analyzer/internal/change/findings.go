// Package change compares the two trees of a change: which findings are old, and what the change removes or breaks.
package change

import (
	"cmp"
	"slices"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// likeness is what a finding must share with an earlier one to be the same fault.
type likeness struct {
	rule, object, path, cause string
	file, build, message      string
	line, column              int
}

// Old marks the findings that the earlier tree has too, at the same severity or a worse one. Each earlier
// finding excuses one, the closest match first, so that of two like faults the added one is new.
func Old(findings, earlier []finding.Finding, edits *tree.Change, laterUnits []*object.Unit) []bool {
	old := make([]bool, len(findings))
	spent := make([]bool, len(earlier))
	// The worst findings choose first, and take the mildest match that excuses them.
	worstFirst := make([]int, len(findings))
	for i := range worstFirst {
		worstFirst[i] = i
	}
	slices.SortStableFunc(worstFirst, func(a, b int) int { return cmp.Compare(findings[b].Severity, findings[a].Severity) })
	m := matcher{edits: edits, homes: sync.OnceValue(func() map[home]bool { return homesIn(laterUnits) })}
	for _, compare := range m.comparisons() {
		candidates := map[likeness]*bySeverity{}
		for i, found := range earlier {
			if spent[i] {
				continue
			}
			if key, applies := compare(found, true); applies {
				candidates[key] = cmp.Or(candidates[key], &bySeverity{})
				candidates[key][found.Severity] = append(candidates[key][found.Severity], i)
			}
		}
		for _, i := range worstFirst {
			key, applies := compare(findings[i], false)
			if old[i] || !applies || candidates[key] == nil {
				continue
			}
			if match, found := candidates[key].take(findings[i].Severity); found {
				old[i] = true
				spent[match] = true
			}
		}
	}
	return old
}

// bySeverity holds the indexes of earlier findings that are alike.
type bySeverity [finding.Error + 1][]int

// take removes the mildest finding that has at least this severity.
func (b *bySeverity) take(least finding.Severity) (index int, found bool) {
	for severity := least; severity <= finding.Error; severity++ {
		if matches := b[severity]; len(matches) > 0 {
			b[severity] = matches[1:]
			return matches[0], true
		}
	}
	return 0, false
}

// home is an object's id together with its build, or with its file if it is in no build.
type home struct{ object, in string }

func homesIn(units []*object.Unit) map[home]bool {
	homes := map[home]bool{}
	for _, unit := range units {
		for _, o := range unit.Objects {
			if unit.Built {
				homes[home{o.ID(), unit.Name}] = true
			} else {
				homes[home{o.ID(), o.Span().File()}] = true
			}
		}
	}
	return homes
}

type matcher struct {
	edits *tree.Change
	// homes are those of the later tree.
	homes func() map[home]bool
}

type comparison func(found finding.Finding, isEarlier bool) (key likeness, applies bool)

// comparisons go from the strictest to the loosest.
func (m matcher) comparisons() []comparison {
	return []comparison{
		withMessage(m.inFile), withMessage(inBuild), withMessage(m.moved),
		anyMessage(m.inFile), anyMessage(m.moved), m.atPlace,
	}
}

func withMessage(compare comparison) comparison {
	return func(found finding.Finding, isEarlier bool) (likeness, bool) {
		key, applies := compare(found, isEarlier)
		key.message = found.Message
		return key, applies
	}
}

// anyMessage leaves out the findings that only their message tells apart, such as two syntax errors of one file.
func anyMessage(compare comparison) comparison {
	return func(found finding.Finding, isEarlier bool) (likeness, bool) {
		key, applies := compare(found, isEarlier)
		return key, applies && key.object+key.path+key.cause != ""
	}
}

func likenessOf(found finding.Finding) likeness {
	return likeness{rule: found.Rule, object: found.Object, path: found.Path.Stable, cause: found.Cause()}
}

func (m matcher) inFile(found finding.Finding, isEarlier bool) (likeness, bool) {
	key := likenessOf(found)
	key.file = found.At.File()
	if isEarlier {
		key.file = cmp.Or(m.edits.Renamed[key.file], key.file)
	}
	return key, true
}

// inBuild is for a value that moves between the files of one build, as from a patch to its base.
func inBuild(found finding.Finding, _ bool) (likeness, bool) {
	if len(found.Builds) == 0 || found.Object == "" {
		return likeness{}, false
	}
	key := likenessOf(found)
	key.build = found.Builds[0]
	return key, true
}

// moved is for a fault that went elsewhere with its object. One whose object stayed was mended, and excuses nothing.
func (m matcher) moved(found finding.Finding, isEarlier bool) (likeness, bool) {
	file := found.At.File()
	switch {
	case found.Object == "" && isEarlier:
		return likenessOf(found), m.edits.Removed[file]
	case found.Object == "":
		return likenessOf(found), m.edits.Added[file]
	case !isEarlier:
		return likenessOf(found), true
	}
	stayed := slices.ContainsFunc(append([]string{file}, found.Builds...), func(in string) bool {
		return m.homes()[home{found.Object, in}]
	})
	return likenessOf(found), !stayed
}

// atPlace is for a fault of a base or a template. It goes by the name that one build gives its object, which a change can alter.
func (m matcher) atPlace(found finding.Finding, _ bool) (likeness, bool) {
	_, edited := slices.BinarySearch(m.edits.Files, found.At.File())
	key := likeness{rule: found.Rule, path: found.Path.Stable, file: found.At.File(), line: found.At.Line, column: found.At.Column}
	if found.Object == "" {
		key.cause = found.Cause()
	}
	return key, !edited && len(found.Builds) > 0
}
