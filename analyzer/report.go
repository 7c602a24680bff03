package analyzer

import "github.com/klint-dev/klint/analyzer/internal/report"

// Report is the result of Check. Its fields are those of the JSON report.
type Report struct {
	// Findings are sorted by file, line, column and rule.
	Findings []Finding `json:"findings"`
	Summary  Summary   `json:"summary"`
}

// Finding is one fault at one place. Lines and columns count from 1; EndColumn is one past the end.
type Finding struct {
	Rule string `json:"rule"`
	// Severity is "error", "warning" or "note".
	Severity string `json:"severity"`
	// Message says what will go wrong, and Help what to change.
	Message   string `json:"message"`
	Help      string `json:"help"`
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
	// Object is Kind/namespace/name, a URN or a resource address, and Path the field in it.
	Object  string    `json:"object"`
	Path    string    `json:"path"`
	Related []Related `json:"related"`
	// Fingerprint stays the same when lines move.
	Fingerprint string `json:"fingerprint"`
	// Fixes has one entry where an edit has exactly one right result, and is otherwise empty.
	Fixes []Fix `json:"fixes"`
}

// Fix mends a finding. Its file is the finding's own, or the values file that fills a chart's template.
type Fix struct {
	Description string `json:"description"`
	File        string `json:"file"`
	Edits       []Edit `json:"edits"`
}

// Edit puts the text in place of some characters of one line, which are counted as those of a Finding are.
type Edit struct {
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
	Text      string `json:"text"`
}

// Related is a second place that helps to understand a finding.
type Related struct {
	Message string `json:"message"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
}

// Summary counts what was checked and found.
type Summary struct {
	Files    int `json:"files"`
	Objects  int `json:"objects"`
	Errors   int `json:"errors"`
	Warnings int `json:"warnings"`
	Notes    int `json:"notes"`
	// Suppressed counts the findings that a comment or an annotation silenced.
	Suppressed int      `json:"suppressed"`
	Skipped    []Skip   `json:"skipped"`
	Parked     []Parked `json:"parked"`
	Coverage   Coverage `json:"coverage"`
	// ExploredInPart lists the charts with more optional branches or faults than the bound on renders has room for.
	ExploredInPart []string `json:"exploredInPart,omitempty"`
}

// Parked is a build or a folder that is not applied as it lies, so that what it lacks is only a note.
type Parked struct {
	Unit   string `json:"unit"`
	Reason string `json:"reason"`
}

// Coverage says how much of the input could be checked.
type Coverage struct {
	// Validated counts the objects that got the API server's verdict, and WithoutSchema those whose CRD is not at hand.
	Validated     int `json:"validated"`
	WithoutSchema int `json:"withoutSchema"`
	// Builds counts every kustomization, chart and release, remote ones included. Each that is not
	// rendered, or only in part, has a finding that says why.
	Builds            int `json:"builds"`
	BuildsNotRendered int `json:"buildsNotRendered"`
	BuildsInPart      int `json:"buildsInPart"`
}

// Skip is a file that was not checked.
type Skip struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

func newReport(result *report.Report) *Report {
	counts := result.Summary
	public := &Report{
		Findings: make([]Finding, len(result.Findings)),
		Summary: Summary{
			Files: counts.Files, Objects: counts.Objects, Errors: counts.Errors, Warnings: counts.Warnings, Notes: counts.Notes,
			Suppressed: counts.Suppressed, Skipped: []Skip{}, Parked: []Parked{}, Coverage: Coverage(counts.Coverage),
			ExploredInPart: counts.ExploredInPart,
		},
	}
	for _, skip := range counts.Skipped {
		public.Summary.Skipped = append(public.Summary.Skipped, Skip{skip.File, skip.Reason})
	}
	for _, parked := range counts.Parked {
		public.Summary.Parked = append(public.Summary.Parked, Parked(parked))
	}
	for i, found := range result.Findings {
		related := make([]Related, len(found.Related))
		for j, place := range found.Related {
			related[j] = Related{place.Message, place.File, place.Line, place.Column}
		}
		public.Findings[i] = Finding{
			found.Rule, found.Severity, found.Message, found.Help, found.File, found.Line, found.Column,
			found.EndLine, found.EndColumn, found.Object, found.Path, related, found.Fingerprint, newFixes(found.Fixes),
		}
	}
	return public
}

func newFixes(fixes []report.Fix) []Fix {
	public := make([]Fix, len(fixes))
	for i, fix := range fixes {
		public[i] = Fix{Description: fix.Description, File: fix.File}
		for _, edit := range fix.Edits {
			public[i].Edits = append(public[i].Edits, Edit(edit))
		}
	}
	return public
}
