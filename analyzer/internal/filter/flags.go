package filter

import (
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// serverFlag finds the flag that a message names as able to lift a limit of the API server.
var serverFlag = lazy.Regexp(`unless the API server was given another --([a-z-]+)`)

// mostSlips is the number of deployed objects that may pass one limit by mistake. More show that the cluster has lifted it.
const mostSlips = 2

// ExcuseLiftedLimits makes a note of a refusal that a flag of the API server lifts, where the input speaks for that flag.
// byUnit holds each unit's findings.
func ExcuseLiftedLimits(units []*object.Unit, byUnit [][]finding.Finding, fileWith func(word string) string) {
	refusals := map[string][]*finding.Finding{}
	// Several builds of one base repeat its fault, so the objects are told apart by where they are written.
	deployed := map[string]map[string]bool{}
	for i, unit := range units {
		for j := range byUnit[i] {
			found := &byUnit[i][j]
			match := serverFlag().FindStringSubmatch(found.Message)
			if match == nil {
				continue
			}
			flag := match[1]
			refusals[flag] = append(refusals[flag], found)
			if deployed[flag] == nil {
				deployed[flag] = map[string]bool{}
			}
			if unit.Standing.Level == object.Deployed {
				deployed[flag][found.Root.Span().String()] = true
			}
		}
	}
	for flag, findings := range refusals {
		evidence := evidenceFor(fileWith(flag), len(deployed[flag]))
		if evidence == "" {
			continue
		}
		for _, found := range findings {
			found.Severity = finding.Note
			found.Help = "This is only a note, as " + evidence + "."
		}
	}
}

func evidenceFor(fileWithFlag string, deployed int) string {
	switch {
	case fileWithFlag != "":
		return fileWithFlag + " sets that flag"
	case deployed > mostSlips:
		return "so many deployed objects rely on that flag that your cluster probably has it"
	}
	return ""
}
