package filter

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// CommentMark starts a suppression in a comment.
const CommentMark = "klint:ignore"

// AddComments reads the suppressions of a file's text.
func (s *Suppressions) AddComments(file, text string) {
	lines := slices.Collect(strings.Lines(text))
	origin := &source.Origin{File: file, Privacy: source.Private}
	reaches := map[int][2]int{}
	for i, line := range lines {
		code, directive, found := cutComment(line)
		if !found {
			continue
		}
		subject := i
		for strings.TrimSpace(code) == "" && subject < len(lines)-1 && (isBlank(lines[subject]) || isSeparator(lines[subject])) {
			subject++
		}
		if _, known := reaches[subject]; !known {
			reaches[subject] = [2]int{subject + 1, lastLineOf(lines, subject, subject != i) + 1}
		}
		at := source.Span{
			Origin: origin,
			Line:   i + 1,
			Column: utf8.RuneCountInString(line[:strings.LastIndex(line, CommentMark)]) + 1,
			Width:  len(CommentMark),
		}
		for _, added := range s.add(directive, at, "") {
			added.first, added.last = reaches[subject][0], reaches[subject][1]
			s.byFile[[2]string{file, added.rule}] = append(s.byFile[[2]string{file, added.rule}], added)
		}
	}
}

// cutComment finds the mark at the start of a comment of YAML or HCL, outside quotes.
func cutComment(line string) (code, directive string, found bool) {
	before, directive, found := strings.Cut(line, CommentMark)
	if !found || strings.TrimSpace(directive) != "" && directive[0] != ' ' && directive[0] != '\t' {
		return "", "", false
	}
	before = strings.TrimRight(before, " \t")
	code = strings.TrimSuffix(strings.TrimSuffix(before, "#"), "//")
	opensComment := code != before && (code == "" || strings.HasSuffix(code, " ") || strings.HasSuffix(code, "\t"))
	quoted := strings.Count(code, `"`)%2 == 1 || strings.Count(code, "'")%2 == 1 && strings.Contains(code, " '")
	return code, directive, opensComment && !quoted && !strings.HasPrefix(strings.TrimSpace(code), "#")
}

func isBlank(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#' || strings.HasPrefix(line, "//")
}

func isSeparator(line string) bool { return strings.HasPrefix(line, "---") }

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// lastLineOf finds the end of what a line opens. A comment above an object's first line takes the whole document.
func lastLineOf(lines []string, subject int, above bool) int {
	opening := lines[subject]
	wholeDocument := above && (strings.HasPrefix(opening, "apiVersion:") || strings.HasPrefix(opening, "kind:"))
	indent := indentation(opening)
	isItem := strings.HasPrefix(opening[indent:], "-")
	last := subject
	for i := subject + 1; i < len(lines) && !isSeparator(lines[i]); i++ {
		// A template's actions often stand at the margin, whatever the block around them.
		if isBlank(lines[i]) || strings.HasPrefix(strings.TrimSpace(lines[i]), "{{") && indentation(lines[i]) <= indent {
			continue
		}
		// YAML lets a list stand level with its key.
		depth := indentation(lines[i])
		if !wholeDocument && depth <= indent && (isItem || depth < indent || lines[i][depth] != '-') {
			break
		}
		last = i
	}
	return last
}
