package report

import (
	"io"
	"strings"
)

// gitLabIssue is an item of GitLab's code quality report.
type gitLabIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
		} `json:"lines"`
	} `json:"location"`
}

var gitLabSeverities = map[string]string{"error": "critical", "warning": "major", "note": "info"}

func writeGitLab(out io.Writer, report *Report, _ Options) error {
	issues := make([]gitLabIssue, len(report.Findings))
	for i, found := range report.Findings {
		issues[i] = gitLabIssue{
			Description: strings.Replace(found.Explanation(), "\n", ". ", 1),
			CheckName:   found.Rule, Fingerprint: found.Fingerprint, Severity: gitLabSeverities[found.Severity],
		}
		issues[i].Location.Path, issues[i].Location.Lines.Begin = found.RepositoryFile, found.Line
	}
	return JSON(out, issues)
}
