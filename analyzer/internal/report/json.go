package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

func writeJSON(out io.Writer, report *Report, _ Options) error { return JSON(out, report) }

// terminalControls holds the characters that JSON allows in a string, and a terminal obeys.
const terminalControls = "\u009b\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"

// JSON writes indented JSON in which no text of the input can form a command to a CI runner.
func JSON[T any](out io.Writer, content T) error {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(content); err != nil {
		return err
	}
	var escapes []string
	for _, r := range terminalControls {
		escapes = append(escapes, string(r), fmt.Sprintf(`\u%04x`, r))
	}
	_, err := strings.NewReplacer(escapes...).WriteString(out, source.EscapeCommands(encoded.String(), `\u005b`))
	return err
}
