package build

import (
	"strings"
	"unicode/utf8"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// SaveAsUTF8 is the help for a file in an encoding that its tool does not read.
const SaveAsUTF8 = "Save the file as UTF-8."

// NotUTF8 reports the first line of a file that is not UTF-8, for a tool that reads nothing else.
func NotUTF8(name, raw, rule, tool string) []finding.Finding {
	if utf8.ValidString(raw) {
		return nil
	}
	at := source.Start(name)
	for line := range strings.Lines(raw) {
		if !utf8.ValidString(line) {
			break
		}
		at.Line++
	}
	what := "this line has a byte that is not UTF-8"
	if source.IsUTF16(raw) {
		what = "this file is UTF-16"
	}
	message := what + ", so " + tool + " cannot read it"
	return []finding.Finding{{Rule: rule, Severity: finding.Error, At: at, Message: message, Help: SaveAsUTF8}}
}
