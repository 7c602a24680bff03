// Package finding holds what every stage reports.
package finding

import (
	"fmt"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Severity is the strength of the evidence, not the size of the damage.
type Severity uint8

const (
	// Note cannot be decided from the input.
	Note Severity = iota + 1
	// Warning is very probably a fault.
	Warning
	// Error is proved by the input itself.
	Error
)

func (s Severity) String() string { return [...]string{"none", "note", "warning", "error"}[s] }

// ParseSeverity reads "error", "warning" or "note".
func ParseSeverity(name string) (Severity, error) {
	for _, severity := range []Severity{Error, Warning, Note} {
		if severity.String() == name {
			return severity, nil
		}
	}
	return 0, fmt.Errorf("%q is no severity: use error, warning or note", name)
}

// The ids of the rules that readers report while they load.
const (
	SyntaxError     = "syntax-error"
	DuplicateKey    = "duplicate-key"
	InputLimit      = "input-limit"
	StateEncrypted  = "state-encrypted"
	RenderFailed    = "render-failed"
	UnsetVariable   = "unset-variable"
	UnlistedFile    = "unlisted-file"
	IgnoredDocument = "ignored-document"
	UnusedPatch     = "unused-patch"
	UnusedValue     = "unused-value"
	UndefinedValue  = "undefined-value"
	LossyNumber     = "lossy-number"
)

// MalformedDeployer is the target of a render-failed finding that a CRD of the deployer reports too.
const MalformedDeployer = "malformed"

// RootBuild is the name of the build in the root itself.
const RootBuild = "the root folder"

// Finding is one fault at one place.
type Finding struct {
	Rule     string
	Severity Severity
	// Message says what will go wrong, and Help what to change.
	Message, Help string
	At            source.Span
	Related       []source.Related

	// Object is Kind/namespace/name, a URN or a resource address. Empty for a fault of the file.
	Object string
	// OfResource marks a finding on a resource of a plan or a preview. Program is where the code declares that, if the
	// input has the code.
	OfResource bool
	Program    source.Span
	// Root is the tree of that object, if it has one, and Path leads from there to the fault.
	Root *value.Node `json:"-"`
	Path value.Path
	// Target tells findings on one field apart without their wording, such as the absent object's id.
	Target string
	// Builds names the overlays, charts and deployers whose output shows the fault.
	Builds []string
	// Missing marks a fault that whatever applies the unit could still mend by adding something: a required field,
	// a file, a value or a target. Any other fault is wrong however the unit is applied.
	Missing bool
	// Suspect marks the note of a build that failed for want of a value which it does not openly ask for.
	// That is a fault if the build rendered before a change.
	Suspect bool
	// Unproven marks a fault that only a catalogue's schema shows. Such a note is a warning in the change that adds it.
	Unproven bool
	// Fix is set where one edit at this place is the only right one.
	Fix *Fix
	// Once is set on a note that many units may give. Of those with an equal one, the first is reported.
	Once string
	// InNamedUnit marks the finding of a build or a module call that reads a path which the user named.
	InNamedUnit bool
	// Secrets are those of its unit, which the excerpt must not show either. Scrub sets them.
	Secrets *secret.Set `json:"-"`
}

// Fix changes one key or scalar.
type Fix struct {
	// Old is the word as it must stand in the file, in quotes or not, and New takes its place. Neither is a secret.
	Old, New string
	// Quote puts quotes around a number or a boolean instead.
	Quote bool
}

var lineNumber = lazy.Regexp(`\bline \d+`)

// Cause tells a fault from the others of its rule, file, object and path, and stays the same when lines move.
func (f Finding) Cause() string {
	if f.Rule == RenderFailed && f.Object == "" {
		// One file can fail a build in many ways, and has no object or path to tell them by.
		return lineNumber().ReplaceAllString(f.Message, "line")
	}
	return f.Target
}

// Skip records a file or a build that was not checked.
type Skip struct {
	File   string
	Reason string
	// Loud skips are also told on standard error: the user surely meant the file to be checked.
	Loud bool
}

// FirstOfEach drops the findings whose Once has been seen, and adds those of the others.
func FirstOfEach(findings []Finding, seen map[string]bool) []Finding {
	return slices.DeleteFunc(findings, func(found Finding) bool {
		repeated := seen[found.Once]
		seen[found.Once] = found.Once != ""
		return repeated
	})
}
