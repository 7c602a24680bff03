package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// writeSummary ends each format that people read.
func writeSummary(out io.Writer, report *Report, options Options) error {
	summary := report.Summary
	if options.Verbose {
		for _, skip := range summary.Skipped {
			fmt.Fprintf(out, "skipped %s: %s\n", source.Printable(skip.File), source.Printable(skip.Reason))
		}
	}
	var counts []string
	if summary.Errors > 0 {
		counts = append(counts, count(summary.Errors, "error"))
	}
	if summary.Warnings > 0 {
		counts = append(counts, count(summary.Warnings, "warning"))
	}
	if summary.Notes > 0 && options.Notes {
		counts = append(counts, count(summary.Notes, "note"))
	}
	if len(counts) == 0 {
		counts = []string{"No faults"}
	}
	sentences := []string{fmt.Sprintf("%s in %s (%s).", strings.Join(counts, ", "), count(summary.Files, "file"), count(summary.Objects, "object"))}
	if summary.Notes > 0 && !options.Notes {
		sentences = append(sentences, count(summary.Notes, "note")+" hidden (--notes).")
	}
	if len(summary.Skipped) > 0 && !options.Verbose {
		sentences = append(sentences, count(len(summary.Skipped), "file")+" skipped (--verbose).")
	}
	if shown := report.shown(options); len(shown) > 0 {
		sentences = append(sentences, "Run `klint explain "+source.Printable(shown[0].Rule)+"` for more.")
	}
	_, err := fmt.Fprintln(out, strings.Join(sentences, " "))
	return err
}

func count(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", number, noun)
}
