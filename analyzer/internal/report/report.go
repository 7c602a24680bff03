// Package report writes a run's result, one file a format.
package report

import (
	"bufio"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// Report is the result of a run. Its JSON form is a promise to users.
type Report struct {
	Version  int       `json:"version"`
	Findings []Finding `json:"findings"`
	Summary  Summary   `json:"summary"`

	Rules []*rule.Rule `json:"-"`
	// FailOn is the least severity that fails the run, or zero if none does.
	FailOn finding.Severity `json:"-"`
}

// Fails reports whether any finding is at or above FailOn.
func (r *Report) Fails() bool { return r.FailOn != 0 && r.Summary.Reaches(r.FailOn) }

// Finding is one fault. EndColumn is one past its last character.
type Finding struct {
	Rule        string    `json:"rule"`
	Severity    string    `json:"severity"`
	Message     string    `json:"message"`
	Help        string    `json:"help"`
	File        string    `json:"file"`
	Line        int       `json:"line"`
	Column      int       `json:"column"`
	EndLine     int       `json:"endLine"`
	EndColumn   int       `json:"endColumn"`
	Object      string    `json:"object"`
	Path        string    `json:"path"`
	Related     []Related `json:"related"`
	Fingerprint string    `json:"fingerprint"`
	Fixes       []Fix     `json:"fixes"`

	// RepositoryFile is File from the top of the repository, as CI systems want it.
	RepositoryFile string `json:"-"`
	// OfResource means that Object is the address or the URN of a plan's resource, which its place alone does not tell.
	OfResource bool `json:"-"`
	// AbsoluteFile is File as a path on the disk.
	AbsoluteFile string `json:"-"`
	// Value is where the value is set that a chart's template prints at the finding's place. Otherwise it is empty.
	Value Place `json:"-"`
	// Excerpt reads the source line, with secrets masked.
	Excerpt func() (source.Excerpt, bool) `json:"-"`
}

// Place is a stretch of one line of a file on the disk.
type Place struct {
	AbsoluteFile            string
	Line, Column, EndColumn int
}

// Related is a second place that helps to understand a finding.
type Related struct {
	Message string `json:"message"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`

	RepositoryFile string `json:"-"`
	AbsoluteFile   string `json:"-"`
}

// Fix is the one right way to mend a finding.
type Fix struct {
	Description string `json:"description"`
	File        string `json:"file"`
	Edits       []Edit `json:"edits"`

	RepositoryFile string `json:"-"`
	AbsoluteFile   string `json:"-"`
}

// Edit puts the text in place of some characters of one line, which are counted as those of a finding are.
type Edit struct {
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
	Text      string `json:"text"`
}

// Summary counts what was checked and found.
type Summary struct {
	Files      int      `json:"files"`
	Objects    int      `json:"objects"`
	Errors     int      `json:"errors"`
	Warnings   int      `json:"warnings"`
	Notes      int      `json:"notes"`
	Suppressed int      `json:"suppressed"`
	Skipped    []Skip   `json:"skipped"`
	Parked     []Parked `json:"parked"`
	Coverage   Coverage `json:"coverage"`
	// ExploredInPart lists the charts with more optional branches or faults than the bound on renders has room for.
	ExploredInPart []string `json:"exploredInPart,omitempty"`

	Unfetched Unfetched `json:"-"`

	// Change marks the check of a change. OldFaults counts the errors and warnings that were there before it.
	Change    bool `json:"-"`
	OldFaults int  `json:"-"`
	OldNotes  int  `json:"-"`
	// Unchanged means that the change has no file, so that nothing was read.
	Unchanged bool `json:"-"`
}

// Skip is a file that was not checked.
type Skip struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
	Loud   bool   `json:"-"`
}

// Parked is a unit that is not applied as it lies, so that what it lacks is only a note.
type Parked struct {
	// Unit is a build's name, or the folder of plain files.
	Unit   string `json:"unit"`
	Reason string `json:"reason"`
}

// Count adds one finding.
func (s *Summary) Count(severity finding.Severity) {
	switch severity {
	case finding.Error:
		s.Errors++
	case finding.Warning:
		s.Warnings++
	case finding.Note:
		s.Notes++
	}
}

// CountOld adds one finding that is older than the change.
func (s *Summary) CountOld(severity finding.Severity) {
	if severity == finding.Note {
		s.OldNotes++
	} else {
		s.OldFaults++
	}
}

// Reaches reports whether any finding is at or above the severity.
func (s *Summary) Reaches(severity finding.Severity) bool {
	return s.Errors > 0 || s.Warnings > 0 && severity <= finding.Warning || s.Notes > 0 && severity <= finding.Note
}

// Options are the choices of the person who reads the report.
type Options struct {
	// Notes shows notes where a format would only count them.
	Notes bool
	// Verbose lists the skipped files.
	Verbose bool
	Color   bool
	// Fixed means that --fix has already made the fixes that it can.
	Fixed bool
	// Version is klint's own.
	Version string
}

// Format writes a report in one form.
type Format func(io.Writer, *Report, Options) error

var formats = map[string]Format{
	"text":   writeText,
	"table":  writeTable,
	"line":   writeLines,
	"json":   writeJSON,
	"github": writeGitHub,
	"sarif":  writeSARIF,
	"junit":  writeJUnit,
	"gitlab": writeGitLab,
}

// FormatNames lists the formats.
func FormatNames() []string { return slices.Sorted(maps.Keys(formats)) }

// FormatNamed returns a format that buffers its output.
func FormatNamed(name string) (Format, error) {
	write, known := formats[name]
	if !known {
		return nil, fmt.Errorf("there is no format %q: use %s", name, strings.Join(FormatNames(), ", "))
	}
	return func(out io.Writer, report *Report, options Options) error {
		buffered := bufio.NewWriter(out)
		if err := write(buffered, report, options); err != nil {
			return err
		}
		return buffered.Flush()
	}, nil
}

// Explanation is the message and the help, on a line each.
func (f Finding) Explanation() string {
	message := f.Message
	if f.OfResource && !strings.Contains(message, f.Object) {
		message += " (" + f.Object + ")"
	}
	if f.Help == "" {
		return source.Printable(message)
	}
	return source.Printable(message) + "\n" + source.Printable(f.Help)
}

// shown returns the findings that a format for people lists.
func (r *Report) shown(options Options) []Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(found Finding) bool { return found.Severity == "note" && !options.Notes })
}
