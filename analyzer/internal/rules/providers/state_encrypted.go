package providers

import (
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// stateEncrypted has no check. The reader reports it, since such a file gives no unit.
var stateEncrypted = &rule.Rule{
	ID: finding.StateEncrypted, Severity: finding.Note,
	Summary: "A state file that is encrypted as a whole, so cannot be checked.",
}
