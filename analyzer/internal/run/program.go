package run

import (
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// leadToProgram tells each finding of a plan or a preview where the code declares its resource, if that is in the input.
// The report shows it there. Until then it stays in the JSON, which keeps its fingerprint and its suppressions.
func (m *Model) leadToProgram(unit *object.Unit, findings []finding.Finding) {
	if !unit.Format.IsPlan() || len(findings) == 0 {
		return
	}
	declared := map[string]*source.Related{}
	for _, resource := range unit.Stack.Removed {
		// The code no longer has these.
		declared[resource.Address] = nil
	}
	for _, resource := range unit.Resources {
		declared[resource.Address] = resource.Program
	}
	lines := map[string]int{}
	for i := range findings {
		found := &findings[i]
		program, isResource := declared[found.Object]
		found.OfResource = isResource
		if program == nil || found.At.File() != unit.Name || m.isIgnored(program.At.File()) {
			continue
		}
		file := program.At.File()
		if _, counted := lines[file]; !counted {
			text := m.Text(file)
			lines[file] = strings.Count(strings.TrimSuffix(text, "\n"), "\n") + min(len(text), 1)
		}
		if program.At.Line <= lines[file] {
			found.Program = program.At
		}
	}
}

// inProgram moves a finding to the code that declares its resource, and makes its place in the JSON a related one.
func inProgram(found finding.Finding) finding.Finding {
	if found.Program.Origin == nil {
		return found
	}
	related := []source.Related{{Message: "the planned value", At: found.At}}
	for _, other := range found.Related {
		if other.At.Compare(found.Program) != 0 {
			related = append(related, other)
		}
	}
	found.At = found.Program
	found.Related = related
	return found
}
