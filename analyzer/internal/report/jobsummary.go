package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// longestJobSummary leaves room below the 1 MiB past which GitHub drops a step's whole summary.
const longestJobSummary = 1000 << 10

// JobSummary writes all findings as a Markdown table, for the page of a GitHub Actions job. The
// step has written so many bytes already.
func JobSummary(out io.Writer, report *Report, written int64) error {
	var page strings.Builder
	fmt.Fprintf(&page, "\n### klint\n\n%s\n\n", MarkdownText(summarise(&Report{Summary: report.Summary}, Options{Notes: true, Verbose: true})))
	if skipped := len(report.Summary.Skipped); skipped > 0 {
		fmt.Fprintf(&page, "%s skipped; `--verbose` lists them in the log.\n\n", count(skipped, "file"))
	}
	if len(report.Findings) > 0 {
		page.WriteString("| Severity | Rule | Location | Message | Help |\n|---|---|---|---|---|\n")
	}
	for i, found := range worstFirst(report.Findings) {
		row := fmt.Sprintf(
			"| %s | %s | %s:%d | %s | %s |\n",
			found.Severity,
			MarkdownText(found.Rule),
			MarkdownText(found.RepositoryFile),
			found.Line,
			MarkdownText(found.Message),
			MarkdownText(found.Help),
		)
		if written+int64(page.Len()+len(row)) > longestJobSummary {
			fmt.Fprintf(&page, "\nGitHub has no room for the other %s; `--output` writes all to a file.\n", count(len(report.Findings)-i, "finding"))
			break
		}
		page.WriteString(row)
	}
	_, err := io.WriteString(out, page.String())
	return err
}

// MarkdownText keeps text from being taken as markup, HTML, a link or the end of a cell.
func MarkdownText(text string) string {
	var escaped strings.Builder
	text = source.Printable(text)
	for i, r := range text {
		switch {
		case r == '<':
			escaped.WriteString("&lt;")
		case strings.ContainsRune("\\`*_[]>|~&$@", r),
			r == ':' && strings.HasPrefix(text[i:], "://"),
			r == '.' && strings.HasSuffix(text[:i], "www"):
			escaped.WriteString(`\` + string(r))
		default:
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}
