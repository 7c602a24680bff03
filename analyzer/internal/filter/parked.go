package filter

import (
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// ExcuseMissing makes a note of what a parked unit lacks, since whatever applies it may add that.
// What is wrong stays as it is, because nothing that is added can mend it.
func ExcuseMissing(findings []finding.Finding, unit *object.Unit) {
	if !unit.IsParked() {
		return
	}
	for i := range findings {
		found := &findings[i]
		if !found.Missing || found.Severity == finding.Note {
			continue
		}
		found.Severity = finding.Note
		found.Suspect = unit.Built && found.Object == ""
		found.Help = strings.TrimSpace(found.Help + " This is only a note, as " + unit.Standing.Reason + ".")
	}
}
