package filter

import (
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

// serverFlag finds the flag that a message names as able to lift a limit of the API server.
var serverFlag = lazy.Regexp(`unless the API server was given another --([a-z-]+)`)

// ExcuseLiftedLimits makes a note of a refusal that a flag of the API server lifts, if the input sets that flag somewhere.
func ExcuseLiftedLimits(findings []finding.Finding, fileWith func(word string) string) {
	for i := range findings {
		found := &findings[i]
		match := serverFlag().FindStringSubmatch(found.Message)
		if match == nil {
			continue
		}
		if file := fileWith(match[1]); file != "" {
			found.Severity = finding.Note
			found.Help = "This is only a note, as " + file + " sets that flag."
		}
	}
}
