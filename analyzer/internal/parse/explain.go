package parse

import (
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// searchable is the largest document in which the faulty line is sought by decoding it again.
const searchable = 2 << 20

// diagnosis finds the line to edit in a document that the decoder refused. The decoder's own line
// is often that of the enclosing block, or absent, and its text can quote a secret.
type diagnosis struct {
	document Document
	lines    []string
	problem  string
	// reported is the index of the line that the decoder named.
	reported int
}

func explain(document Document, err error) finding.Finding {
	d := diagnosis{document: document, lines: slices.Collect(strings.Lines(document.Text))}
	d.problem, d.reported = splitError(err)
	d.reported = min(d.reported, len(d.lines)-1)
	if strings.Contains(d.problem, "exceeded max depth") {
		return depthFault(d.at(d.reported, 0, 0))
	}
	if i := slices.IndexFunc(d.lines, func(line string) bool { return strings.HasPrefix(line, conflictStart) }); i >= 0 {
		return syntaxFault(
			d.wholeLine(i),
			"this file has an unresolved merge conflict",
			"Choose between the two versions and remove the markers.",
		)
	}
	if fault, found := d.controlCharacter(); found {
		return fault
	}
	faulty := d.firstFailingLine()
	if fault, found := d.openQuote(faulty); found {
		return fault
	}
	return d.describe(faulty)
}

var errorLine = lazy.Regexp(`^yaml: (?:line (\d+): )?`)

func splitError(err error) (problem string, line int) {
	match := errorLine().FindStringSubmatch(err.Error())
	if match == nil {
		return err.Error(), 0
	}
	number, _ := strconv.Atoi(match[1])
	return strings.TrimPrefix(err.Error(), match[0]), max(number-1, 0)
}

// firstFailingLine is the end of the shortest run of first lines that fails in the same way.
func (d diagnosis) firstFailingLine() int {
	if len(d.document.Text) > searchable {
		return d.reported
	}
	found := d.reported + sort.Search(len(d.lines)-d.reported, func(i int) bool {
		_, err := decode(strings.Join(d.lines[:d.reported+i+1], ""))
		if err == nil {
			return false
		}
		problem, _ := splitError(err)
		return problem == d.problem
	})
	return min(found, len(d.lines)-1)
}

func (d diagnosis) controlCharacter() (finding.Finding, bool) {
	for i, line := range d.lines {
		offset := strings.IndexFunc(line, func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\r\n\u0085", r) })
		if offset < 0 {
			continue
		}
		r, _ := utf8.DecodeRuneInString(line[offset:])
		help := "Remove it."
		if r == 0 {
			help = "The file is damaged, or is UTF-16 without a byte order mark, or UTF-32: save it as UTF-8."
		}
		return syntaxFault(d.at(i, offset, 1), fmt.Sprintf("YAML does not allow the control character %U", r), help), true
	}
	return finding.Finding{}, false
}

var quoteOpens = lazy.Regexp(`^\s*(?:- +)*(?:[^\s"'#][^"'#]*?: +)?["']`)

// openQuote looks at and above the failing line for a quote that, once closed, mends the document.
// The decoder fails only at the next quote, or at the end.
func (d diagnosis) openQuote(faulty int) (finding.Finding, bool) {
	const attempts = 5
	tried := 0
	for i := faulty; i >= 0 && tried < attempts && len(d.document.Text) <= searchable; i-- {
		line := strings.TrimRight(d.lines[i], whiteSpace)
		quote := len(quoteOpens().FindString(line)) - 1
		if quote < 0 || quotedLength(line[quote:]) > 0 {
			continue
		}
		tried++
		mended := slices.Clone(d.lines)
		mended[i] = line + line[quote:quote+1] + "\n"
		if _, err := decode(strings.Join(mended, "")); err == nil || i == faulty && strings.Contains(d.problem, "end of stream") {
			return syntaxFault(d.at(i, quote, len(line)-quote), "the quote that opens here is never closed", "Add the closing quote."), true
		}
	}
	return finding.Finding{}, false
}

const (
	noColon     = "this line has no colon and space after its key"
	noColonHelp = `Write it as "key: value".`
)

// keylessAbove finds the first entry of a map where it lacks its ": ". The decoder reads that as
// text, and fails only at its sibling.
func (d diagnosis) keylessAbove(faulty int) (index int, found bool) {
	above := faulty - 1
	for above >= 0 && isEmpty(d.lines[above]) {
		above--
	}
	if above < 0 || !strings.Contains(d.problem, "mapping values are not allowed") {
		return 0, false
	}
	indent := func(line string) int { return len(line) - len(strings.TrimLeft(line, " -")) }
	line := strings.TrimRight(d.lines[above], whiteSpace)
	return above, indent(line) == indent(d.lines[faulty]) && !strings.Contains(line+" ", ": ")
}

// advice rewords the decoder's problems, by a part of their text.
var advice = []struct{ problem, message, help string }{
	{
		"unknown anchor",
		"this alias names no anchor of its document",
		"Define the anchor above, in the same document. A value that starts with * needs quotes.",
	},
	{
		"mapping values are not allowed",
		"a key cannot start here",
		`Check the indentation of this line and the one above. A value that holds ": " needs quotes.`,
	},
	{
		"did not find expected key",
		"this line does not fit the map above it",
		"Indent it like its siblings, and look for text after a closing quote.",
	},
	{
		"did not find expected '-'",
		"this line does not fit the list above it",
		"Indent it like the item that it belongs to, or start it with a dash.",
	},
	{"could not find expected ':'", noColon, noColonHelp},
	{"expected node content", "a value is missing here, or a bracket is not closed", "Close the bracket, or remove the stray comma or dash."},
	{"',' or ']'", "this list is not closed, or lacks a comma", "Add the missing ] or comma."},
	{"',' or '}'", "this map is not closed, or lacks a comma", "Add the missing } or comma."},
	{"cannot start any token", "a value cannot start with this character", "Put the value in quotes."},
	{"unknown escape", "this double-quoted string has an escape that YAML does not know", "Double the backslash, or use single quotes."},
	{"sequence entries are not allowed", "a list item cannot start here", "Move the dash to a line of its own, or quote the value."},
	{"alphabetic or numeric", "a value that starts with * or & is read as an alias or an anchor", "Put the value in quotes."},
	{
		"expected <document start>",
		"this line is indented less than the start of its document",
		"Indent the document's keys alike, or put --- above this line.",
	},
}

func (d diagnosis) describe(faulty int) finding.Finding {
	line := d.lines[faulty]
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	if tab := strings.IndexByte(indent, '\t'); tab >= 0 {
		return syntaxFault(d.at(faulty, tab, 1), "this line is indented with a tab, which YAML does not allow", "Indent with spaces.")
	}
	if above, found := d.keylessAbove(faulty); found {
		return syntaxFault(d.wholeLine(above), noColon, noColonHelp)
	}
	for _, known := range advice {
		if strings.Contains(d.problem, known.problem) {
			return syntaxFault(d.wholeLine(faulty), known.message, known.help)
		}
	}
	problem, _, _ := strings.Cut(d.problem, " '")
	return syntaxFault(
		d.wholeLine(faulty),
		"this is not valid YAML: "+problem,
		"Check the indentation and the quotes here and on the line above.",
	)
}

func (d diagnosis) wholeLine(index int) source.Span {
	line := strings.TrimRight(d.lines[index], whiteSpace)
	content := strings.TrimLeft(line, " ")
	return d.at(index, len(line)-len(content), len(content))
}

// at makes a span from a byte offset and length within a line.
func (d diagnosis) at(index, offset, length int) source.Span {
	line := d.lines[index]
	return source.Span{
		Origin: d.document.Origin, Line: d.document.Line + index,
		Column: utf8.RuneCountInString(line[:offset]) + 1, Width: utf8.RuneCountInString(line[offset : offset+length]),
	}
}
