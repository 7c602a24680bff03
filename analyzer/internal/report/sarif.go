package report

import (
	"cmp"
	"fmt"
	"io"
	"net/url"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/explain"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

type sarifLog struct {
	Schema  string     `json:"$schema"`
	Version string     `json:"version"`
	Runs    []sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name    string      `json:"name"`
			Version string      `json:"version,omitempty"`
			Rules   []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	ColumnKind string        `json:"columnKind"`
	Results    []sarifResult `json:"results"`
}

type sarifText struct {
	Text     string `json:"text"`
	Markdown string `json:"markdown,omitempty"`
}

type sarifRule struct {
	ID               string    `json:"id"`
	ShortDescription sarifText `json:"shortDescription"`
	FullDescription  sarifText `json:"fullDescription"`
	Help             sarifText `json:"help"`
	Default          struct {
		Level string `json:"level"`
	} `json:"defaultConfiguration"`
}

type sarifResult struct {
	RuleID       string            `json:"ruleId"`
	Level        string            `json:"level"`
	Message      sarifText         `json:"message"`
	Locations    []sarifLocation   `json:"locations"`
	Related      []sarifLocation   `json:"relatedLocations,omitempty"`
	Fingerprints map[string]string `json:"partialFingerprints"`
	Fixes        []sarifFix        `json:"fixes,omitempty"`
}

type sarifFix struct {
	Description sarifText     `json:"description"`
	Changes     []sarifChange `json:"artifactChanges"`
}

type sarifChange struct {
	Artifact     sarifArtifact      `json:"artifactLocation"`
	Replacements []sarifReplacement `json:"replacements"`
}

type sarifArtifact struct {
	URI string `json:"uri"`
}

type sarifReplacement struct {
	Deleted  sarifRegion `json:"deletedRegion"`
	Inserted sarifText   `json:"insertedContent"`
}

type sarifLocation struct {
	ID       int        `json:"id,omitempty"`
	Message  *sarifText `json:"message,omitempty"`
	Physical struct {
		Artifact sarifArtifact `json:"artifactLocation"`
		Region   sarifRegion   `json:"region"`
	} `json:"physicalLocation"`
}

type sarifRegion struct {
	StartLine   int `json:"startLine"`
	StartColumn int `json:"startColumn"`
	EndLine     int `json:"endLine"`
	EndColumn   int `json:"endColumn"`
}

func writeSARIF(out io.Writer, report *Report, options Options) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: make([]sarifResult, len(report.Findings))}
	run.Tool.Driver.Name, run.Tool.Driver.Version = "klint", options.Version
	for _, described := range report.Rules {
		run.Tool.Driver.Rules = append(run.Tool.Driver.Rules, newSARIFRule(described))
	}
	for i, found := range report.Findings {
		run.Results[i] = newSARIFResult(found)
	}
	return JSON(out, sarifLog{sarifSchema, "2.1.0", []sarifRun{run}})
}

func newSARIFRule(described *rule.Rule) sarifRule {
	const longestDescription = 1000
	help := cmp.Or(strings.TrimSpace(explain.Text(described.ID)+described.Description), described.Summary)
	opening, _, _ := strings.Cut(help, "\n\n")
	listed := sarifRule{
		ID:               described.ID,
		ShortDescription: sarifText{Text: clip(described.Summary, longestDescription)},
		FullDescription:  sarifText{Text: clip(strings.ReplaceAll(opening, "\n", " "), longestDescription)},
		Help:             sarifText{help, help},
	}
	listed.Default.Level = described.Severity.String()
	return listed
}

func newSARIFResult(found Finding) sarifResult {
	result := sarifResult{
		RuleID: found.Rule, Level: found.Severity,
		Locations: []sarifLocation{newSARIFLocation(found.RepositoryFile, found.Line, found.Column, found.EndColumn)},
		// GitHub's upload action computes primaryLocationLineHash, and warns of each that it finds with another value.
		// Source: locationUpdateCallback in src/fingerprints.ts of github/codeql-action.
		Fingerprints: map[string]string{"klint/v1": found.Fingerprint},
	}
	// Even in plain text, [a](b) is a link. GitHub shows a related location only if the message links to it.
	lines := []string{cmp.Or(strings.ReplaceAll(found.Explanation(), "](", `]\(`), found.Rule)}
	label := strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`)
	for i, related := range found.Related {
		message := source.Printable(related.Message)
		location := newSARIFLocation(related.RepositoryFile, related.Line, related.Column, related.Column)
		location.ID, location.Message = i+1, &sarifText{Text: strings.ReplaceAll(message, "](", `]\(`)}
		result.Related = append(result.Related, location)
		lines = append(lines, fmt.Sprintf("See [%s](%d).", label.Replace(message), location.ID))
	}
	result.Message.Text = strings.Join(lines, "\n")
	for _, fix := range found.Fixes {
		result.Fixes = append(result.Fixes, newSARIFFix(fix))
	}
	return result
}

func newSARIFFix(fix Fix) sarifFix {
	change := sarifChange{Artifact: newSARIFArtifact(fix.RepositoryFile)}
	for _, edit := range fix.Edits {
		deleted := sarifRegion{edit.Line, edit.Column, edit.EndLine, edit.EndColumn}
		change.Replacements = append(change.Replacements, sarifReplacement{deleted, sarifText{Text: edit.Text}})
	}
	return sarifFix{sarifText{Text: fix.Description}, []sarifChange{change}}
}

func newSARIFLocation(file string, line, column, endColumn int) (location sarifLocation) {
	location.Physical.Artifact = newSARIFArtifact(file)
	line, column = max(line, 1), max(column, 1)
	location.Physical.Region = sarifRegion{line, column, line, max(endColumn, column+1)}
	return location
}

func newSARIFArtifact(file string) sarifArtifact {
	// A colon would make the first folder read as a scheme.
	return sarifArtifact{strings.ReplaceAll((&url.URL{Path: file}).EscapedPath(), ":", "%3A")}
}
