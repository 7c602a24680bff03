package report

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/olekukonko/tablewriter/pkg/twwidth"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// palette colours text, or leaves it alone.
type palette bool

const (
	bold   = "1"
	gutter = "1;34"
)

var severityColors = map[string]string{"error": "1;31", "warning": "1;33", "note": "1;36"}

func (p palette) paint(color, text string) string {
	if !p {
		return text
	}
	return "\x1b[" + color + "m" + text + "\x1b[0m"
}

func writeText(out io.Writer, report *Report, options Options) error {
	for _, found := range report.shown(options) {
		writeFinding(out, found, palette(options.Color))
	}
	return writeSummary(out, report, options)
}

// writeFinding starts each line with text of its own, so that input can never start one.
func writeFinding(out io.Writer, found Finding, colors palette) {
	color := severityColors[found.Severity]
	number := strconv.Itoa(found.Line)
	margin := strings.Repeat(" ", len(number))
	fmt.Fprintf(
		out,
		"%s%s\n",
		colors.paint(color, found.Severity+"["+source.Printable(found.Rule)+"]"),
		colors.paint(bold, ": "+source.Printable(found.Message)),
	)
	fmt.Fprintf(out, "%s%s %s:%d:%d\n", margin, colors.paint(gutter, "-->"), source.Printable(found.File), found.Line, found.Column)
	if excerpt, ok := found.Excerpt(); ok {
		bar := colors.paint(gutter, "|")
		carets := strings.Repeat("^", max(twwidth.Width(excerpt.Marked), 1))
		fmt.Fprintf(out, "%s %s\n", margin, bar)
		fmt.Fprintf(out, "%s %s %s%s%s\n", colors.paint(gutter, number), bar, excerpt.Before, excerpt.Marked, excerpt.After)
		fmt.Fprintf(out, "%s %s %s%s\n", margin, bar, strings.Repeat(" ", twwidth.Width(excerpt.Before)), colors.paint(color, carets))
	}
	if found.OfResource {
		fmt.Fprintf(out, "%s %s resource: %s\n", margin, colors.paint(gutter, "="), source.Printable(found.Object))
	}
	for _, related := range found.Related {
		fmt.Fprintf(
			out,
			"%s %s %s: %s:%d\n",
			margin,
			colors.paint(gutter, "="),
			source.Printable(related.Message),
			source.Printable(related.File),
			related.Line,
		)
	}
	if found.Help != "" {
		fmt.Fprintf(out, "%s %s %s %s\n", margin, colors.paint(gutter, "="), colors.paint(bold, "help:"), source.Printable(found.Help))
	}
	fmt.Fprintln(out)
}
