package kustomize

import (
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// encodingFaults reports what Kustomize's YAML reader makes of bytes that kubectl would read.
// It refuses any that are not UTF-8, and does not see the separators in UTF-16 (observed with 5.8.1).
func encodingFaults(name, raw string) []finding.Finding {
	if !source.IsUTF16(raw) {
		return build.NotUTF8(name, raw, finding.SyntaxError, "Kustomize")
	}
	documents := build.Parse(name, raw)
	if len(documents) < 2 {
		return nil
	}
	at := source.Start(name)
	at.Line = documents[1].Line
	return []finding.Finding{{
		Rule: finding.SyntaxError, Severity: finding.Error, At: at,
		Message: "this file is UTF-16, so Kustomize silently drops all but its first document",
		Help:    build.SaveAsUTF8,
	}}
}
