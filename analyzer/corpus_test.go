package analyzer_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klint-dev/klint/analyzer"
)

var clones = flag.String("clones", "", "a folder with a clone of each repository of the corpus, as OWNER/NAME")

const corpusFile = "testdata/corpus.txt"

// publicRepository is one entry of the corpus: a line "OWNER/NAME COMMIT", and an indented line for each error and warning.
type publicRepository struct {
	name, commit string
	findings     []string
}

func readCorpus(t testing.TB) (corpus []*publicRepository) {
	if *clones == "" {
		t.Skip("needs -clones: see `make corpus` in CONTRIBUTING.md")
	}
	text, err := os.ReadFile(corpusFile)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		if found, isFinding := strings.CutPrefix(line, "  "); isFinding {
			last := corpus[len(corpus)-1]
			last.findings = append(last.findings, strings.TrimSpace(found))
		} else if name, commit, isEntry := strings.Cut(strings.TrimSpace(line), " "); isEntry {
			corpus = append(corpus, &publicRepository{name: name, commit: commit})
		}
	}
	return corpus
}

// checkOut lays the listed commit out in a new folder, and leaves the clone as it is.
func (r *publicRepository) checkOut(t testing.TB) string {
	url := "https://github.com/" + r.name
	clone, err := filepath.Abs(filepath.Join(*clones, r.name))
	if _, absent := os.Stat(clone); err != nil || absent != nil {
		t.Fatalf("there is no clone; run: git clone --bare %s %s", url, clone)
	}
	dir := t.TempDir()
	git(t, dir, "clone", "--quiet", "--shared", "--no-checkout", clone, ".")
	git(t, dir, "checkout", "--quiet", r.commit)
	// Deployers name the repository by its public address.
	git(t, dir, "remote", "set-url", "origin", url)
	return dir
}

// check returns the message of each error and warning, by its line in the corpus.
func (r *publicRepository) check(t *testing.T) map[string]string {
	command := exec.Command(builtKlint(t), "check", "--format", "json", "--fail-on", "never", "--no-cache")
	command.Dir = r.checkOut(t)
	output, err := command.Output()
	var report analyzer.Report
	if err := errors.Join(err, json.Unmarshal(output, &report)); err != nil {
		t.Fatal(err)
	}
	messages := map[string]string{}
	for _, found := range report.Findings {
		if found.Severity != "note" {
			messages[fmt.Sprintf("%s:%d %s %s", found.File, found.Line, found.Severity, found.Rule)] = found.Message
		}
	}
	return messages
}

// TestCorpus shows what a change does to real repositories. With -update it records what klint now reports.
func TestCorpus(t *testing.T) {
	corpus := readCorpus(t)
	var recorded strings.Builder
	for _, repository := range corpus {
		t.Run(repository.name, func(t *testing.T) {
			messages := repository.check(t)
			expected := repository.findings
			repository.findings = slices.Sorted(maps.Keys(messages))
			if *update {
				return
			}
			for _, line := range repository.findings {
				if !slices.Contains(expected, line) {
					t.Errorf("new: %s: %s", line, messages[line])
				}
			}
			for _, line := range expected {
				if messages[line] == "" {
					t.Errorf("gone: %s", line)
				}
			}
		})
		fmt.Fprintln(&recorded, repository.name, repository.commit)
		for _, line := range repository.findings {
			fmt.Fprintln(&recorded, " ", line)
		}
	}
	if *update {
		if err := os.WriteFile(corpusFile, []byte(recorded.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}
