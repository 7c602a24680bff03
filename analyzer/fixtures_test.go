package analyzer_test

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/klint-dev/klint/analyzer"
	"github.com/klint-dev/klint/fixtures"
)

// checkExample copies an example out of the repository, whose other files would lend it targets.
func checkExample(t *testing.T, rule analyzer.Rule, folder string) []analyzer.Finding {
	t.Helper()
	example, err := fs.Sub(fixtures.Files, path.Join(rule.ID, folder))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, example); err != nil {
		t.Fatal(err)
	}
	return check(t, analyzer.Options{Dir: dir, Enable: []string{rule.ID}}).Findings
}

func TestEachRuleFiresOnItsBrokenExampleOnly(t *testing.T) {
	for _, rule := range analyzer.Rules() {
		t.Run(rule.ID, func(t *testing.T) {
			fired := false
			for _, found := range checkExample(t, rule, "broken") {
				switch {
				case found.Rule == rule.ID:
					fired = fired || found.Severity != "note" || rule.Severity == "note"
					if found.Help == "" {
						t.Errorf("no help for %s", describe(found))
					}
				case found.Severity != "note":
					t.Errorf("the broken example also gives %s", describe(found))
				}
			}
			if !fired {
				t.Error("the broken example does not fire the rule")
			}
			for _, found := range checkExample(t, rule, "fixed") {
				if found.Rule == rule.ID || found.Severity != "note" {
					t.Errorf("the fixed example gives %s", describe(found))
				}
			}
		})
	}
}

func TestEachRuleIsExplainedOnce(t *testing.T) {
	ids := map[string]bool{}
	for _, rule := range analyzer.Rules() {
		if ids[rule.ID] || !strings.HasSuffix(rule.Summary, ".") {
			t.Errorf("%s is listed twice, or has no summary that ends in a period", rule.ID)
		}
		ids[rule.ID] = true
		text, _ := fs.ReadFile(fixtures.Files, path.Join(rule.ID, "README.md"))
		for _, heading := range []string{"## Why it matters", "## What the real tool says", "## How to fix it"} {
			if !strings.Contains(string(text), "\n"+heading+"\n") {
				t.Errorf("fixtures/%s/README.md lacks %q", rule.ID, heading)
			}
		}
	}
	folders, err := fixtures.Files.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	for _, folder := range folders {
		if !ids[folder.Name()] {
			t.Errorf("fixtures/%s belongs to no rule", folder.Name())
		}
	}
}

func TestDemoShowsTheHeadlineFaults(t *testing.T) {
	var got []string
	for _, found := range check(t, analyzer.Options{Dir: "../fixtures/demo"}).Findings {
		if found.Severity != "note" {
			got = append(got, found.Rule)
		}
	}
	want := []string{
		"orphaned-backend",
		"unsupported-service-type",
		"invalid-field",
		"kubeconfig-shape",
		"reserved-annotation",
		"monitor-port",
		"default-provider",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
