package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// longestAnnotation is in characters, and leaves room below the runner's limit of 4096.
const longestAnnotation = 4000

var annotationLevels = []string{"error", "warning", "note"}

// writeGitHub gives the worst findings first, since GitHub shows only ten of each level.
func writeGitHub(out io.Writer, report *Report, options Options) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C", "##[", `##\[`)
	findings := report.shown(options)
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Compare(slices.Index(annotationLevels, a.Severity), slices.Index(annotationLevels, b.Severity))
	})
	for _, found := range findings {
		message := source.Printable(found.Message)
		if found.Help != "" {
			message += "\n" + source.Printable(found.Help)
		}
		if runes := []rune(message); len(runes) > longestAnnotation {
			message = string(runes[:longestAnnotation]) + "…"
		}
		fmt.Fprintf(out, "::%s file=%s,line=%d,endLine=%d,col=%d,endColumn=%d,title=%s::%s\n",
			strings.Replace(found.Severity, "note", "notice", 1), property.Replace(found.File),
			found.Line, found.EndLine, found.Column, found.EndColumn, property.Replace(found.Rule), data.Replace(message))
	}
	return writeSummary(out, report, options)
}
