package config

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/klint-dev/klint/analyzer/internal/tree"
)

func TestDigestChangesWithAllThatSteersARun(t *testing.T) {
	t.Chdir(t.TempDir())
	write := func(name, text string) {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	flags := Settings{}
	digest := func() string {
		configured, err := Read(tree.Overlay{}, "klint.yaml", ".")
		if err != nil {
			t.Fatal(err)
		}
		sum, err := flags.Over(configured, nil).Digest()
		if err != nil {
			t.Fatal(err)
		}
		return sum
	}
	const lists = "version: 1\npolicies: [policy]\ndata: [data]\ncrds: [crds]\nvalues: [values.txt]\n"
	write("klint.yaml", lists)
	steering := []string{"policy/a.rego", "data/deep/a.json", "crds/a.yml", "values.txt"}
	for _, name := range steering {
		write(name, "first")
	}
	seen := map[string]bool{digest(): true}
	wantNew := func(after string) {
		if seen[digest()] {
			t.Errorf("the digest is an earlier one after a change of %s", after)
		}
		seen[digest()] = true
	}
	for _, name := range append(steering, "policy/added.rego") {
		write(name, "other")
		wantNew(name)
	}
	write("klint.yaml", lists+"rules: {all: off}\n")
	wantNew("the severities")
	flags.Namespace = "shop"
	wantNew("a flag")
	write("policy/README.md", "notes")
	if !seen[digest()] {
		t.Error("the digest changes with a file that is not read")
	}
}
