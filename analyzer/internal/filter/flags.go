package filter

import (
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

// serverFlag finds the flag that a message names as able to lift a limit of the API server.
var serverFlag = lazy.Regexp(`unless the API server was given another --([a-z-]+)`)

// mostSlips is the number of objects that may pass one limit by mistake. More show that the cluster has lifted it.
const mostSlips = 2

// ExcuseLiftedLimits lowers the refusals that a flag of the API server lifts. The input cannot prove them, so they are
// warnings, and notes where something speaks for that flag.
func ExcuseLiftedLimits(byUnit [][]finding.Finding, fileWith func(word string) string) {
	byFlag := map[string][]*finding.Finding{}
	for _, findings := range byUnit {
		for i := range findings {
			if match := serverFlag().FindStringSubmatch(findings[i].Message); match != nil {
				byFlag[match[1]] = append(byFlag[match[1]], &findings[i])
			}
		}
	}
	for flag, refusals := range byFlag {
		evidence := evidenceFor(flag, refusals, fileWith)
		for _, refusal := range refusals {
			refusal.Severity = min(refusal.Severity, finding.Warning)
			if evidence != "" {
				refusal.Severity = finding.Note
				refusal.Help = "This is only a note, as " + evidence + "."
			}
		}
	}
}

func evidenceFor(flag string, refusals []*finding.Finding, fileWith func(word string) string) string {
	if file := fileWith(flag); file != "" {
		return file + " sets that flag"
	}
	// Several builds of one base repeat its fault, under other names.
	places := map[string]bool{}
	for _, refusal := range refusals {
		places[refusal.Root.Span().String()] = true
	}
	if len(places) > mostSlips {
		return "so many objects rely on that flag that your cluster probably has it"
	}
	return ""
}
