package explore

import "github.com/klint-dev/klint/analyzer/internal/finding"

// Class sorts the faults of a trial by the evidence that they need.
type Class uint8

const (
	// Failed is a failure of a template that proves nothing, such as its own `required`.
	Failed Class = iota
	// NarrowedDot is .Values or the like on a dot that is not the top object.
	NarrowedDot
	// NilPointer is a field of a map that is not there.
	NilPointer
	// AbsentHelper is a call of a helper that nothing defines.
	AbsentHelper
	// BrokenYAML is output that does not parse.
	BrokenYAML

	// UnknownField is a key of the template's own text that the kind does not have.
	UnknownField
	// DuplicateKey is such a key twice in one map.
	DuplicateKey
	// WrongVersion is an apiVersion of the template's own text that is not served.
	WrongVersion
	// WrongValue is a value that the server refuses, whatever stands beside it.
	WrongValue
	// AbsentPort is a port that the object which it names does not have.
	AbsentPort

	// Refused means that the chart's schema does not allow the values.
	Refused
	// Unrendered means that the render stopped before it had tried all templates.
	Unrendered
)

func (c Class) stopsTemplate() bool { return c <= BrokenYAML }

// needsOneGoal holds for a class that options which exclude each other can cause.
func (c Class) needsOneGoal() bool {
	return c == UnknownField || c == DuplicateKey || c == WrongValue || c == AbsentPort
}

// Fault is one thing that is wrong with a trial.
type Fault struct {
	finding.Finding
	Class Class
	// Template is the one whose output has the fault. Line is a line of it, also for a failure in a helper.
	Template string
	Line     int
	// IsExcused, if set, reports whether something that is not at hand could mend the fault.
	IsExcused func() bool
}

// faultID is what stays the same of a fault while its settings change.
type faultID struct {
	class      Class
	rule, file string
	line       int
}

func (f Fault) id() faultID { return faultID{f.Class, f.Rule, f.At.File(), f.At.Line} }
