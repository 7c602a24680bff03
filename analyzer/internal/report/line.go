package report

import (
	"fmt"
	"io"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// writeLines writes no summary, since an editor takes each line for a finding.
func writeLines(out io.Writer, report *Report, options Options) error {
	for _, found := range report.shown(options) {
		line := fmt.Sprintf("%s:%d:%d: %s: %s [%s]", found.File, found.Line, found.Column, found.Severity, found.Message, found.Rule)
		fmt.Fprintln(out, source.Printable(line))
	}
	return nil
}
