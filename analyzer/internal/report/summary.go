package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// writeSummary ends each format that people read.
func writeSummary(out io.Writer, report *Report, options Options) error {
	if options.Verbose {
		for _, skip := range report.Summary.Skipped {
			fmt.Fprintf(out, "skipped %s: %s\n", source.Printable(skip.File), source.Printable(skip.Reason))
		}
		for _, parked := range report.Summary.Parked {
			fmt.Fprintf(out, "%s is probably not deployed: %s\n", source.Printable(parked.Unit), source.Printable(parked.Reason))
		}
	}
	_, err := fmt.Fprintln(out, summarise(report, options))
	return err
}

func summarise(report *Report, options Options) string {
	summary := report.Summary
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
		if summary.Change {
			counts = []string{"No new faults"}
		}
	}
	sentences := []string{
		fmt.Sprintf("%s in %s (%s).", strings.Join(counts, ", "), count(summary.Files, "file"), count(summary.Objects, "object")),
	}
	if summary.Unchanged {
		sentences = []string{"No new faults: the change is empty, so no file was checked."}
	}
	if gaps := summary.Coverage.gaps(); gaps != "" {
		sentences = append(sentences, gaps)
	}
	if len(summary.ExploredInPart) > 0 {
		charts := source.Printable(strings.Join(summary.ExploredInPart, ", "))
		sentences = append(sentences, "Not all optional branches of "+charts+" were explored (turn them on in a file ci/NAME-values.yaml).")
	}
	if advice := summary.Unfetched.advice(); advice != "" {
		sentences = append(sentences, advice)
	}
	if old := counted(tally{summary.OldFaults, "finding"}, tally{summary.OldNotes, "note"}); len(old) > 0 {
		sentences = append(sentences, strings.Join(old, " and ")+" older than this change.")
	}
	if summary.Suppressed > 0 {
		sentences = append(sentences, count(summary.Suppressed, "finding")+" suppressed.")
	}
	if summary.Notes > 0 && !options.Notes {
		sentences = append(sentences, count(summary.Notes, "note")+" hidden (--notes).")
	}
	if len(summary.Skipped) > 0 && !options.Verbose {
		sentences = append(sentences, count(len(summary.Skipped), "file")+" skipped (--verbose).")
	}
	if parked := len(summary.Parked); parked > 0 {
		sentences = append(sentences, count(parked, "path")+" probably not deployed (--verbose).")
	}
	if fixable := report.fixable(); fixable > 0 && !options.Fixed {
		sentences = append(sentences, "Run `klint check --fix` to fix "+count(fixable, "finding")+".")
	}
	if shown := report.shown(options); len(shown) > 0 {
		sentences = append(sentences, "Run `klint explain "+source.Printable(worstFirst(shown)[0].Rule)+"` for more.")
	}
	return strings.Join(sentences, " ")
}

func (r *Report) fixable() (findings int) {
	for _, found := range r.Findings {
		findings += len(found.Fixes)
	}
	return findings
}

func count(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", number, noun)
}

// tally is a number of things, and the word for one of them.
type tally struct {
	number int
	noun   string
}

// counted words the tallies that are not zero.
func counted(tallies ...tally) (phrases []string) {
	for _, one := range tallies {
		if one.number > 0 {
			phrases = append(phrases, count(one.number, one.noun))
		}
	}
	return phrases
}
