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

func worstFirst(findings []Finding) []Finding {
	return slices.SortedStableFunc(slices.Values(findings), func(a, b Finding) int {
		return cmp.Compare(slices.Index(annotationLevels, a.Severity), slices.Index(annotationLevels, b.Severity))
	})
}

// writeGitHub gives the worst findings first, since GitHub shows only ten of each level.
func writeGitHub(out io.Writer, report *Report, options Options) error {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	for _, found := range worstFirst(report.shown(options)) {
		message := clip(found.Explanation(), longestAnnotation)
		fmt.Fprintf(out, "::%s file=%s,line=%d,endLine=%d,col=%d,endColumn=%d,title=%s::%s\n",
			strings.Replace(found.Severity, "note", "notice", 1), source.Printable(property.Replace(found.RepositoryFile)),
			found.Line, found.EndLine, found.Column, found.EndColumn, source.Printable(property.Replace(found.Rule)), data.Replace(message))
	}
	return writeSummary(out, report, options)
}

func clip(text string, longest int) string {
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return text
}
