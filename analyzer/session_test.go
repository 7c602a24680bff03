package analyzer_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer"
	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/run"
	"github.com/klint-dev/klint/analyzer/internal/testkit"
)

func TestASessionWithBuffersAgreesWithAFullRunOnSavedFiles(t *testing.T) {
	testkit.FixSeed(t)
	compared := 0
	rapid.Check(t, func(drawn *rapid.T) {
		l := layout{objects: map[string]string{".klint.yaml": "version: 1"}, prefix: "orders"}
		for range rapid.IntRange(4, 10).Draw(drawn, "objects") {
			l.add(drawn)
		}
		unsaved, saved := discover.RealPath(t.TempDir()), t.TempDir()
		first := l.files()
		writeFiles(drawn, unsaved, first)
		session := run.NewSession(t.Context(), run.Options{Dir: unsaved})
		defer session.Close()
		for range 3 {
			buffers := map[string]string{}
			for name, text := range l.files() {
				if text != first[name] {
					buffers[filepath.Join(unsaved, name)] = text
				}
			}
			result, err := session.Check(t.Context(), buffers)
			if err != nil {
				drawn.Fatal(err)
			}
			got, want := map[string]string{}, map[string]string{}
			for _, found := range result.Report().Findings {
				got[found.Fingerprint] = found.Severity + found.Message
			}
			writeFiles(drawn, saved, l.files())
			for _, found := range check(drawn, analyzer.Options{Dir: saved}).Findings {
				want[found.Fingerprint] = found.Severity + found.Message
			}
			if !maps.Equal(got, want) {
				drawn.Fatalf("the session has %q, and a full run %q", slices.Sorted(maps.Values(got)), slices.Sorted(maps.Values(want)))
			}
			compared += len(want)
			l.add(drawn)
			l.prefix = applicationNames.Draw(drawn, "prefix")
		}
	})
	if compared == 0 {
		t.Error("compared no finding")
	}
}

// BenchmarkProcessEdits times a thousand edits in the language server, from the text to its diagnostics, beside a warm --staged.
// On Linux it also reports the server's memory after the first hundred edits and after the last.
func BenchmarkProcessEdits(b *testing.B) {
	for _, appsInBuild := range []int{1, 5} {
		b.Run(fmt.Sprint(appsInBuild*objectsPerApp, "-objects-each"), func(b *testing.B) {
			dir := b.TempDir()
			writeBuilds(b, dir, appsInBuild)
			git(b, dir, "init")
			git(b, dir, "add", ".")
			git(b, dir, "commit", "--no-gpg-sign", "--message", "start")
			var staged []edit
			for i := range editsPerRepository {
				staged = append(staged, sizeEdit(i, 5))
			}
			timeChanges(b, dir, staged)

			server := exec.Command(builtKlint(b), "lsp")
			server.Dir, server.Env = dir, append(os.Environ(), "KLINT_CACHE="+b.TempDir())
			editor := testkit.StartEditor(b, server)
			var times []time.Duration
			for i := range 1000 {
				next := sizeEdit(i/10%20, i)
				start := time.Now()
				editor.Edit(next.file, next.text)
				times = append(times, time.Since(start))
				if i == 99 || i == 999 {
					reportMemory(b, server.Process.Pid, fmt.Sprint("MiB-after-", i+1))
				}
			}
			b.ReportMetric(median(times), "edit-ms")
			editor.Quit()
		})
	}
}

func reportMemory(b *testing.B, process int, name string) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", process))
	if match := regexp.MustCompile(`VmRSS:\s+(\d+)`).FindSubmatch(status); match != nil {
		kibibytes, _ := strconv.ParseFloat(string(match[1]), 64)
		b.ReportMetric(kibibytes/1024, name)
	}
}
