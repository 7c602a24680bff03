package analyzer_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/klint-dev/klint/analyzer"
)

// fuzzDeployer checks one file beside a small chart. Its seeds are the files of an area's scripts whose name has the word.
func fuzzDeployer(f *testing.F, area, word, name string) {
	scripts, _ := filepath.Glob(filepath.Join("cli", "testdata", area, "*.txtar"))
	for _, script := range scripts {
		archive, err := txtar.ParseFile(script)
		if err != nil {
			f.Fatal(err)
		}
		for _, file := range archive.Files {
			if strings.Contains(file.Name, word) {
				f.Add(string(file.Data))
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		dir := t.TempDir()
		if err := os.MkdirAll(filepath.Join(dir, "chart", "templates"), 0o700); err != nil {
			t.Fatal(err)
		}
		for file, content := range map[string]string{
			name:                     text,
			"service-account.yaml":   "{apiVersion: v1, kind: ServiceAccount, metadata: {name: Not_A_Name}}",
			"chart/Chart.yaml":       "{apiVersion: v2, name: chart, version: 1.0.0}",
			"chart/templates/a.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: {{ toJson .Values | quote }} }}",
		} {
			if err := os.WriteFile(filepath.Join(dir, file), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		check := func() []analyzer.Finding {
			report, err := analyzer.Check(t.Context(), analyzer.Options{Dir: dir})
			if err != nil {
				t.Fatal(err)
			}
			return report.Findings
		}
		findings, hasNeighbour := check(), false
		for _, found := range findings {
			if found.File == "" || found.Line < 1 {
				t.Errorf("a finding has no place: %+v", found)
			}
			hasNeighbour = hasNeighbour || found.File == "service-account.yaml"
		}
		if !hasNeighbour {
			t.Error("the deployer hides the fault of another file")
		}
		if difference := cmp.Diff(findings, check()); difference != "" {
			t.Errorf("two runs differ: %s", difference)
		}
	})
}

func FuzzHelmfile(f *testing.F) { fuzzDeployer(f, "helmfile", "helmfile", "helmfile.yaml.gotmpl") }

func FuzzApplicationSet(f *testing.F) { fuzzDeployer(f, "applicationsets", "argo/", "set.yaml") }
