package secret

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// File knows where the secrets stand in the text of a file. It goes by indentation alone, since the file may be a
// template, or may not parse.
type File struct {
	lines []line
	// hidden holds what was found within the lines that were asked for, since one line may be a whole document.
	hidden map[int][]source.Range
}

type line struct {
	text string
	// key is empty for a line that has none. Indent is its offset, past any dashes, and value that of what follows it.
	key           string
	indent, value int
	startsItem    bool

	section section
	name    likelihood
	// continues marks a line of the value that starts above it, all of which is that value's text.
	continues bool
}

// NewFile reads decoded text.
func NewFile(text string) *File {
	f := &File{hidden: map[int][]source.Range{}}
	start := 0
	for text := range strings.Lines(strings.TrimPrefix(text, source.ByteOrderMark)) {
		if strings.HasPrefix(text, "---") && !strings.HasPrefix(text, "----") {
			readDocument(f.lines[start:])
			start = len(f.lines)
		}
		f.lines = append(f.lines, splitLine(strings.TrimRight(text, "\r\n")))
	}
	readDocument(f.lines[start:])
	return f
}

func splitLine(text string) line {
	rest := strings.TrimLeft(text, " \t")
	l := line{text: text}
	for strings.HasPrefix(rest, "- ") {
		l.startsItem = true
		rest = strings.TrimLeft(rest[1:], " \t")
	}
	l.indent = len(text) - len(rest)
	l.value = l.indent
	key, content, hasColon := strings.Cut(rest, ":")
	key = strings.Trim(key, `"' `)
	if hasColon && isName(strings.ReplaceAll(key, "/", "")) &&
		(content == "" || content[0] == ' ' || content[0] == '\t') {
		l.key = key
		l.value = len(text) - len(strings.TrimLeft(content, " \t"))
	}
	return l
}

func (l *line) content() string { return l.text[l.value:] }

// word is the value without its quotes and comment.
func (l *line) word() string {
	// Each line below asks for the word of its parent, which may be very long.
	content := l.content()
	word, _, _ := strings.Cut(content[:min(len(content), longLine)], " #")
	return strings.Trim(word, `"', `)
}

// isAside holds for the lines whose indentation means nothing: empty ones, comments and a template's actions.
func (l *line) isAside() bool {
	content := l.content()
	return l.key == "" && !l.startsItem && (content == "" || content[0] == '#' || strings.HasPrefix(content, "{{"))
}

// isWrapped holds for text with no key, which is the rest of the line above it, however it is indented.
func (l *line) isWrapped() bool { return l.key == "" && !l.startsItem && !l.isAside() }

// readDocument gives each line what follows from the keys above and beside it.
func readDocument(lines []line) {
	isSecret := slices.ContainsFunc(lines, func(l line) bool {
		return l.key == "kind" && l.indent <= 1 && resembles(l.word(), "Secret")
	})
	for i := range lines {
		markVariable(lines, i)
		markArgument(lines, i)
	}
	markPrivateKeys(lines)
	parents := []*line{{indent: -1}}
	for i := range lines {
		l := &lines[i]
		if l.isAside() || l.isWrapped() {
			l.inherit(parents[len(parents)-1], isSecret)
			continue
		}
		for parents[len(parents)-1].indent >= l.indent {
			parents = parents[:len(parents)-1]
		}
		l.inherit(parents[len(parents)-1], isSecret)
		parents = append(parents, l)
	}
}

var unfinishedURL = lazy.Regexp(`://[^\s:/]*:[^\s@]*$`)

// endsInSecret reports whether a line breaks off within a credential, so that the next line is the rest of it.
func endsInSecret(above, next string) bool {
	return strings.Contains(next, "@") && unfinishedURL().MatchString(above) ||
		slices.ContainsFunc(inAssignments(above, false), func(r source.Range) bool { return r.End == len(above) })
}

func (l *line) inherit(parent *line, inSecret bool) {
	l.section = parent.section.enter(l.key, false)
	if inSecret && l.section == elsewhere {
		// All of a Secret but its identity is taken for data, so that a misplaced value is too.
		switch l.key {
		case "apiVersion", "kind", "type", "immutable", "metadata", "name", "generateName", "namespace":
		case "labels", "annotations":
			l.section = plainSettings
		default:
			l.section = secretData
		}
	}
	l.name = max(l.name, below(parent.name, l.key))
	above := parent.word()
	if !parent.continues && (above == "" || above[0] == '&' || above[0] == '{') {
		return
	}
	switch {
	case parent.name == certain, parent.section == secretData:
		l.continues = true
		l.name = max(l.name, parent.name)
	case l.isWrapped() && parent.section.listsPaths() && strings.Contains(above, "="),
		l.isWrapped() && endsInSecret(above, l.text):
		l.continues = true
		l.name = certain
	}
}

// markArgument passes the likelihood of a flag such as --password on to the argument after it.
func markArgument(lines []line, at int) {
	flag := likelihoodOfFlag(lines[at].word())
	if flag < possible || at+1 == len(lines) {
		return
	}
	next := &lines[at+1]
	isFlag := strings.HasPrefix(next.word(), "--") || next.startsItem && strings.HasPrefix(next.word(), "-")
	if (next.key == "" || next.indent >= lines[at].indent) && !isFlag {
		next.name = flag
		next.continues = true
	}
}

// markVariable passes the likelihood of a variable's name on to the lines that give its value.
func markVariable(lines []line, at int) {
	const reach = 8
	named := &lines[at]
	if !resembles(named.key, "name") {
		return
	}
	variable, _, _ := strings.Cut(named.word(), " ")
	name := likelihoodOf(variable)
	if name < possible {
		return
	}
	mark := func(l *line) {
		if l.key == "" || setsVariable(l.key, variable) {
			l.name = name
		}
	}
	for i := at + 1; i < min(len(lines), at+reach); i++ {
		l := &lines[i]
		// A value that is indented wrongly, or has a dash of its own, is still this variable's.
		if !l.isAside() && (l.startsItem || l.indent < named.indent) && !setsVariable(l.key, "") {
			if l.key == "" && !l.startsItem {
				mark(l)
			}
			break
		}
		mark(l)
	}
	for i := at - 1; i >= max(0, at-reach) && !named.startsItem; i-- {
		l := &lines[i]
		inItem := !lines[i+1].startsItem && (l.indent >= named.indent || l.key == "")
		if !inItem && (!setsVariable(l.key, "") || lines[i+1].startsItem && !l.startsItem) {
			break
		}
		mark(l)
	}
}

// secrets finds those of one line.
func (l *line) secrets() (found []source.Range) {
	for _, whole := range l.secretValues() {
		for _, part := range literalParts(l.text[whole.Start:whole.End]) {
			found = append(found, part.Shift(whole.Start))
		}
	}
	return found
}

func (l *line) secretValues() []source.Range {
	found := inLine(l.text)
	content := source.Range{Start: l.value, End: len(l.text)}
	if l.continues {
		content.Start = l.indent
	}
	text := l.text[content.Start:]
	switch {
	case saysNothing(text):
	case l.continues && l.name == certain:
		found = append(found, content)
	case l.section.listsPaths():
		found = append(found, l.section.inPath(text).Shift(content.Start))
	case l.section == generator:
		if l.key != "" && !resembles(l.key, "literals") {
			return append(found, content)
		}
		_, literal, _ := splitLiteral(text)
		found = append(found, literal.Shift(content.Start))
	case l.key != "" && !l.continues && l.section != secretData && startsMap(text):
		// The fields of a map on one line were judged one by one.
	case l.section == secretData, isCredential(l.name, text):
		found = append(found, content)
	case l.key == "":
		// The colon after a key may be what is missing.
		if key, rest, _ := strings.Cut(text, " "); isName(key) && likelihoodOf(key) == certain && !saysNothing(rest) {
			found = append(found, source.Range{Start: len(l.text) - len(rest), End: len(l.text)})
		}
	}
	return found
}

// Quote gives the excerpt for a span, without the secrets that the file shows by itself or that the set knows.
// It reports false where there is nothing to quote.
func (f *File) Quote(at source.Span, known *Set) (source.Excerpt, bool) {
	if at.Line < 1 || at.Line > len(f.lines) || at.Width == 0 && at.Column == 1 {
		return source.Excerpt{}, false
	}
	l := &f.lines[at.Line-1]
	hidden, seen := f.hidden[at.Line]
	if !seen {
		hidden = append(l.secrets(), known.find(l.text, 0)...)
		hidden = source.MergeRanges(hidden)
		if len(l.text) > longLine {
			f.hidden[at.Line] = hidden
		}
	}
	return source.Quote(l.text, at, hidden...), true
}

// longLine is the length from which a line is searched only once, however many findings it has.
const longLine = 4096

// Line returns a line without its end, or nothing. It may hold secrets.
func (f *File) Line(number int) string {
	if number < 1 || number > len(f.lines) {
		return ""
	}
	return f.lines[number-1].text
}

// HasSecret reports whether Quote would mask any part of a line.
func (f *File) HasSecret(number int, known *Set) bool {
	return f.Line(number) != "" && len(f.lines[number-1].secrets())+len(known.find(f.Line(number), 0)) > 0
}
