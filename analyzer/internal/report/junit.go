package report

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

type junitSuites struct {
	XMLName xml.Name   `xml:"testsuites"`
	Suite   junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Skipped *junitOutcome `xml:"skipped"`
}

// junitOutcome repeats its message in its text, which is all that GitLab shows.
type junitOutcome struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

// writeJUnit gives a failed case for each finding that fails the run, and a skipped one for each other.
func writeJUnit(out io.Writer, report *Report, _ Options) error {
	suite := junitSuite{Name: "klint"}
	repeats := map[string]int{}
	for _, found := range report.Findings {
		file := source.Printable(found.RepositoryFile)
		name := source.Printable(strings.TrimSpace(fmt.Sprintf("%s %s %s", found.Rule, cmp.Or(found.Object, found.RepositoryFile), found.Path)))
		// Of several cases with one name, servers keep only the first.
		if repeats[name]++; repeats[name] > 1 {
			name = fmt.Sprintf("%s (%d)", name, repeats[name])
		}
		entry := junitCase{Class: file, Name: name, File: file, Line: found.Line}
		outcome := &junitOutcome{
			Message: source.Printable(found.Message),
			Text: fmt.Sprintf(
				"%s at %s:%d:%d: %s",
				found.Severity, file, found.Line, found.Column, strings.Replace(found.Explanation(), "\n", "\nhelp: ", 1),
			),
		}
		if severity, _ := finding.ParseSeverity(found.Severity); severity >= cmp.Or(report.FailOn, finding.Warning) {
			entry.Failure, suite.Failures = outcome, suite.Failures+1
		} else {
			entry.Skipped, suite.Skipped = outcome, suite.Skipped+1
		}
		suite.Cases = append(suite.Cases, entry)
	}
	if suite.Failures == 0 {
		// Some servers fail on a report in which nothing ran.
		suite.Cases = append(suite.Cases, junitCase{Class: "klint", Name: "klint check"})
	}
	suite.Tests = len(suite.Cases)
	encoded, err := xml.MarshalIndent(junitSuites{Suite: suite}, "", "  ")
	if err == nil {
		_, err = fmt.Fprintf(out, "%s%s\n", xml.Header, encoded)
	}
	return err
}
