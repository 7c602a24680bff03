// Package parse reads YAML and JSON into trees of values, as kubectl reads them. It does not know
// what the documents mean, so it leaves to its callers which faults are worth reporting.
package parse

import (
	"fmt"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Document is one YAML document or JSON value.
type Document struct {
	// Root is nil if the document does not parse. The last fault then says why.
	Root *value.Node
	Text string
	// Line is the line of the file on which Text starts.
	Line   int
	Origin *source.Origin
	// Faults are syntax errors, duplicate keys and passed limits. They never quote a value.
	Faults []finding.Finding
	// Braces marks a document with an unquoted {{ x }}, which is read as an unknown value.
	Braces bool
}

// Documents reads a whole file of decoded text. Empty documents are left out, and a broken one
// does not hide the others.
func Documents(file, text string) []Document {
	if startsLikeJSON(text) && !strings.Contains(text, "\n---") {
		return readPiece(piece{text: text, line: 1}, file)
	}
	var documents []Document
	for _, part := range split(text) {
		documents = append(documents, readPiece(part, file)...)
	}
	return documents
}

func readPiece(part piece, file string) []Document {
	whole := Document{Text: part.text, Line: part.line, Origin: &source.Origin{File: file}}
	if fault, tooLarge := checkSize(whole); tooLarge {
		whole.Faults = append(whole.Faults, fault)
		return []Document{whole}
	}
	documents := readEither(whole)
	if part.refusal != nil && len(documents) > 0 {
		documents[0].Faults = append([]finding.Finding{part.refusal.finding(whole.Origin)}, documents[0].Faults...)
	}
	return documents
}

// readEither tries JSON and then YAML, since each takes text that the other refuses.
func readEither(whole Document) []Document {
	if !startsLikeJSON(whole.Text) {
		return readYAML(whole)
	}
	asJSON, outcome := readJSON(whole)
	if outcome != jsonMayBeYAML {
		return asJSON
	}
	asYAML := readYAML(whole)
	quotedKey := strings.HasPrefix(strings.TrimLeft(whole.Text, "{["+whiteSpace), `"`)
	if quotedKey && (len(asYAML) == 0 || asYAML[0].Root == nil) {
		return asJSON
	}
	return asYAML
}

const whiteSpace = " \t\r\n"

func startsLikeJSON(text string) bool {
	text = strings.TrimLeft(text, whiteSpace)
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
}

func checkSize(document Document) (finding.Finding, bool) {
	at := source.Span{Origin: document.Origin, Line: document.Line, Column: 1}
	const help = "Split it; the API server itself refuses an object over 3 MiB."
	if len(document.Text) > source.MaxDocumentBytes {
		return limitFault(at, "this document is larger than "+source.Size(source.MaxDocumentBytes), help), true
	}
	if len(document.Text) > source.MaxDocumentNodes &&
		strings.Count(document.Text, "\n")+strings.Count(document.Text, ",") > source.MaxDocumentNodes {
		return limitFault(at, fmt.Sprintf("this document has more than %d values", source.MaxDocumentNodes), help), true
	}
	return finding.Finding{}, false
}

func limitFault(at source.Span, message, help string) finding.Finding {
	return finding.Finding{Rule: finding.InputLimit, Severity: finding.Error, Message: message + ", so it was not checked", Help: help, At: at}
}

func depthFault(at source.Span) finding.Finding {
	return limitFault(
		at,
		fmt.Sprintf("this document is nested more than %d levels deep", source.MaxDepth),
		"Flatten it, or store the data as a string.",
	)
}

func syntaxFault(at source.Span, message, help string) finding.Finding {
	// What stands at a syntax error is not understood, so where secrets are near it may be one.
	at.Secret = at.Origin.Privacy != source.Public
	return finding.Finding{Rule: finding.SyntaxError, Severity: finding.Error, Message: message, Help: help, At: at}
}
