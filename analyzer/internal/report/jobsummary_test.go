package report

import (
	"slices"
	"strings"
	"testing"
)

func TestJobSummaryStaysWithinGitHubsLimit(t *testing.T) {
	const written = 1 << 19
	findings := slices.Repeat([]Finding{{Severity: "note", Message: strings.Repeat("x", 1000)}}, 2000)
	var page strings.Builder
	if err := JobSummary(&page, &Report{Findings: append(findings, Finding{Severity: "error", Message: "the worst"})}, written); err != nil {
		t.Fatal(err)
	}
	if written+page.Len() > 1<<20 || !strings.Contains(page.String(), "the worst") ||
		!strings.Contains(page.String(), "no room for the other") {
		t.Errorf("the page has %d bytes, and ends in %q", page.Len(), page.String()[page.Len()-100:])
	}
}
