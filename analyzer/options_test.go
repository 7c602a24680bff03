package analyzer_test

import (
	"context"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/klint-dev/klint/analyzer"
)

const repeatedKey = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: b, a: c}"

func TestConfigAndDataReachPolicies(t *testing.T) {
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"k8s/a.yaml":    repeatedKey + " # klint:ignore duplicate-key meant\n",
		"other.yaml":    "version: 1\npolicies: [policy]\n",
		"policy/p.rego": "package main\n\ndeny contains data.verdict\n",
		"data/d.yaml":   "verdict: refused\n",
	})
	report := check(t, analyzer.Options{
		Dir: dir, Paths: []string{"k8s"}, Config: filepath.Join(dir, "other.yaml"), Data: []string{filepath.Join(dir, "data")},
	})
	if len(report.Findings) != 1 || report.Findings[0].Message != "refused" || report.Summary.Suppressed != 1 {
		t.Errorf("got %+v", report)
	}
}

func TestSinceAndStagedChooseTheirTrees(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{"untracked.yaml": repeatedKey})
	if output, err := exec.Command("git", "init", "-q", dir).CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	if found := check(t, analyzer.Options{Dir: dir, Staged: true}).Findings; len(found) != 0 {
		t.Errorf("the index is empty, yet has the findings %+v", found)
	}
	if found := check(t, analyzer.Options{Dir: dir, Since: "HEAD"}).Findings; len(found) != 1 {
		t.Errorf("the working tree has one new fault, yet the findings %+v", found)
	}
	if _, err := analyzer.Check(context.Background(), analyzer.Options{Dir: dir, Since: "HEAD", Staged: true}); err == nil {
		t.Error("Since and Staged together gave no error")
	}
}
