package analyzer_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/klint-dev/klint/analyzer"
)

// fataler is what testing.TB and rapid.T have in common.
type fataler interface {
	Helper()
	Fatal(args ...any)
}

func writeFiles(t fataler, dir string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func check(t fataler, options analyzer.Options) *analyzer.Report {
	t.Helper()
	report, err := analyzer.Check(context.Background(), options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func describe(found analyzer.Finding) string {
	return fmt.Sprintf("%s:%d %s %s: %s", found.File, found.Line, found.Severity, found.Rule, found.Message)
}
