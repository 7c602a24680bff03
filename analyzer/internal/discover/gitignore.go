package discover

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// ignoreList holds the .gitignore patterns of a folder and those above it. The last match decides.
type ignoreList []ignorePattern

type ignorePattern struct {
	folder, glob                   string
	negated, anchored, foldersOnly bool
	// literal is a part of the glob that any match holds, which rules out most names at once.
	literal string
}

func (l ignoreList) with(files tree.Tree, folder string) ignoreList {
	const largest = 1 << 20
	text, err := tree.Read(files, path.Join(folder, ".gitignore"), largest, 0)
	if err != nil {
		return l
	}
	l = slices.Clip(l)
	// Braces are alternatives to doublestar, and plain characters to git.
	braces := strings.NewReplacer("{", `\{`, "}", `\}`)
	for line := range strings.Lines(source.Decode(text)) {
		glob := strings.TrimRight(line, " \r\n")
		if glob == "" || glob[0] == '#' {
			continue
		}
		pattern := ignorePattern{folder: folder}
		glob, pattern.negated = strings.CutPrefix(glob, "!")
		glob, pattern.foldersOnly = strings.CutSuffix(glob, "/")
		pattern.anchored = strings.Contains(glob, "/")
		if strings.HasSuffix(glob, "/**") {
			// To git this means what is inside, and not the folder itself.
			glob += "/*"
		}
		pattern.glob = braces.Replace(strings.TrimPrefix(glob, "/"))
		if doublestar.ValidatePattern(pattern.glob) {
			pattern.literal = literalOf(pattern.glob)
			l = append(l, pattern)
		}
	}
	return l
}

// literalOf returns the longest run of plain characters before any class or escape.
func literalOf(glob string) (longest string) {
	if end := strings.IndexAny(glob, `[\`); end >= 0 {
		glob = glob[:end]
	}
	for part := range strings.FieldsFuncSeq(glob, func(r rune) bool { return strings.ContainsRune("*?/", r) }) {
		if len(part) > len(longest) {
			longest = part
		}
	}
	return longest
}

func (l ignoreList) excludes(name string, isFolder bool) bool {
	base := path.Base(name)
	for i := range slices.Backward(l) {
		pattern, subject := &l[i], base
		if pattern.anchored {
			subject = strings.TrimPrefix(name, pattern.folder+"/")
		}
		if (isFolder || !pattern.foldersOnly) && strings.Contains(subject, pattern.literal) &&
			doublestar.MatchUnvalidated(pattern.glob, subject) {
			return !pattern.negated
		}
	}
	return false
}
