// Package source knows where text came from: encodings, positions, excerpts and limits.
package source

import (
	"cmp"
	"fmt"
)

// Privacy says how much of a source line an excerpt may show.
type Privacy uint8

const (
	// Public lines are shown whole.
	Public Privacy = iota
	// Private lines may hold secrets beside the value, so only the value and its key are shown.
	Private
	// Hidden values are themselves encoded text that may hold secrets, so only their key is shown.
	Hidden
)

// Origin is shared by the values of one document.
type Origin struct {
	// File is a slash-separated path in the tree that was read.
	File    string
	Privacy Privacy
	// Also is a second place that bears on these values, such as the values file that fills a template.
	Also *Related
	// Key is where the key of a value stands, if the value itself was given in another file.
	Key *Span
}

// Span is a stretch of one line. Lines and columns count from 1, and columns count characters.
type Span struct {
	Origin              *Origin
	Line, Column, Width int
	// Secret marks a span whose own text must not be shown.
	Secret bool
}

// Related is a second place that helps to understand a finding.
type Related struct {
	Message string
	At      Span
}

// Start is the first character of a file, for faults of the file as a whole. Nothing of it is quoted.
func Start(file string) Span {
	return Span{Origin: &Origin{File: file, Privacy: Hidden}, Line: 1, Column: 1}
}

// File is empty for the zero Span.
func (s Span) File() string {
	if s.Origin == nil {
		return ""
	}
	return s.Origin.File
}

func (s Span) String() string { return fmt.Sprintf("%s:%d:%d", s.File(), s.Line, s.Column) }

// Compare orders spans by file, line and column.
func (s Span) Compare(other Span) int {
	return cmp.Or(cmp.Compare(s.File(), other.File()), cmp.Compare(s.Line, other.Line), cmp.Compare(s.Column, other.Column))
}
