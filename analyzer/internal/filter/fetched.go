package filter

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// stopsRelease lists the rules whose faults keep an object from being applied, or tell that it was not checked.
var stopsRelease = []string{
	"invalid-field", "unknown-field", "unknown-kind", "removed-api", "missing-crd", "immutable-field",
	finding.RenderFailed, finding.SyntaxError, finding.InputLimit,
}

// byInstalling lists the rules whose faults come from what the user installs together, and where.
var byInstalling = []string{
	"duplicate-object", "ingress-conflict", "alb-group-conflict", "unsupported-service-type", "destructive-change",
}

// Fetched tells the findings that the user can act on from those that are a fetched source's own.
type Fetched struct {
	// Units are all those of the tree, since one fetched source may name another.
	Units []*object.Unit
	// IsBuiltIn is false for the rules of the user's policies.
	IsBuiltIn func(rule string) bool
}

// Apply moves a unit's findings out of its fetched sources, to the lines that name those. Of what the user's values
// and patches have not caused, only what stops the release keeps its severity.
func (f Fetched) Apply(findings []finding.Finding, unit *object.Unit) []finding.Finding {
	if len(unit.Fetched) == 0 {
		return findings
	}
	// Helm stops at values that its schema refuses, so a template that then fails shows the same fault again.
	failsAtUsersLine := slices.ContainsFunc(findings, func(found finding.Finding) bool {
		_, isFetched := sourceOf(found.At.File(), unit)
		return stopsRender(found) && !isFetched
	})
	var kept []finding.Finding
	for _, found := range findings {
		from, isFetched := sourceOf(found.At.File(), unit)
		if !isFetched {
			kept = append(kept, found)
			continue
		}
		switch {
		case failsAtUsersLine && stopsRender(found):
			continue
		case found.Unproven:
			// A source is likelier to know its own kinds than a catalogue is.
			continue
		case slices.Contains(stopsRelease, found.Rule):
			if found.Severity > finding.Note {
				found.Help += " This lies in the fetched source: change its values, patch it, or use another version."
			}
		case slices.Contains(byInstalling, found.Rule), !f.IsBuiltIn(found.Rule):
		case found.Severity == finding.Note:
			continue
		default:
			found.Severity = finding.Note
			found.Help += " This is only a note, as the fetched source itself writes it."
		}
		found.Help = strings.TrimSpace(found.Help)
		found.At = f.usersLine(found.At, from, unit)
		kept = append(kept, found)
	}
	return kept
}

func stopsRender(found finding.Finding) bool {
	return found.Rule == finding.RenderFailed && found.Severity == finding.Error && found.Object == ""
}

// Holds reports whether a file lies in any fetched source.
func (f Fetched) Holds(file string) bool {
	_, isFetched := sourceOf(file, f.Units...)
	return isFetched
}

// usersLine is the user's value that a template's line reads, or else the line that names the source.
func (f Fetched) usersLine(at source.Span, from object.FetchedSource, unit *object.Unit) source.Span {
	line := from.NamedAt
	if also := at.Origin.Also; also != nil && also.At.File() != "" && !f.Holds(also.At.File()) {
		line = also.At
	}
	// Sources may name each other in a circle.
	const longestChain = 16
	for range longestChain {
		outer, isFetched := sourceOf(line.File(), unit)
		if !isFetched {
			outer, isFetched = sourceOf(line.File(), f.Units...)
		}
		if !isFetched {
			break
		}
		line = outer.NamedAt
	}
	if line.Origin == nil {
		return at
	}
	at.Origin = &source.Origin{File: at.File(), Privacy: at.Origin.Privacy}
	line.Origin = &source.Origin{
		File: line.File(), Privacy: max(source.Private, line.Origin.Privacy),
		Also: &source.Related{Message: "the place in the fetched source", At: at},
	}
	return line
}

func sourceOf(file string, units ...*object.Unit) (object.FetchedSource, bool) {
	for _, unit := range units {
		for _, fetched := range unit.Fetched {
			if tree.Within(file, strings.TrimSuffix(fetched.Dir, "/")) {
				return fetched, true
			}
		}
	}
	return object.FetchedSource{}, false
}
