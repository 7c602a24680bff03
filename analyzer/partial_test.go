package analyzer_test

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/klint-dev/klint/analyzer"
	"github.com/klint-dev/klint/analyzer/internal/testkit"
)

// oracle holds the partial and cached runs in one repository against full runs that share nothing with them.
type oracle struct {
	t       *testing.T
	failure fataler
	dir     string
	cache   string
	// named and staged count the findings that were compared, to show that the test is not empty.
	named, staged int
}

func newOracle(t *testing.T, failure fataler) *oracle {
	o := &oracle{t: t, failure: failure, dir: t.TempDir(), cache: t.TempDir()}
	git(failure, o.dir, "init")
	return o
}

func git(t fataler, dir string, args ...string) {
	t.Helper()
	settings := []string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgSign=false"}
	if output, err := exec.Command("git", slices.Concat(settings, args)...).CombinedOutput(); err != nil {
		t.Fatal("git", args[0], err, string(output))
	}
}

func (o *oracle) run(options analyzer.Options) []analyzer.Finding {
	options.Dir = o.dir
	report, err := analyzer.Check(o.t.Context(), options)
	if errors.Is(err, analyzer.ErrNothingToCheck) {
		return nil
	} else if err != nil {
		o.failure.Fatal(err)
	}
	return report.Findings
}

// stage makes these the files of the working tree and the index, and returns the findings of a full run without a cache.
func (o *oracle) stage(files map[string]string) []analyzer.Finding {
	entries, _ := os.ReadDir(o.dir)
	for _, entry := range entries {
		if entry.Name() != ".git" {
			_ = os.RemoveAll(filepath.Join(o.dir, entry.Name()))
		}
	}
	writeFiles(o.failure, o.dir, files)
	git(o.failure, o.dir, "add", "--all", "--force")
	return o.run(analyzer.Options{})
}

// compare commits one tree and stages another, in which it also names a file.
func (o *oracle) compare(earlier, later map[string]string, named string) {
	before := o.stage(earlier)
	git(o.failure, o.dir, "commit", "--allow-empty", "--message", "earlier")
	o.run(analyzer.Options{Cache: o.cache})
	after := o.stage(later)
	o.compareStaged(o.run(analyzer.Options{Staged: true, Cache: o.cache}), before, after)
	if diff := cmp.Diff(after, o.run(analyzer.Options{Cache: o.cache})); diff != "" {
		o.failure.Fatal("the cache changes the report:\n", diff)
	}
	if _, exists := later[named]; exists {
		o.compareNamed(o.run(analyzer.Options{Paths: []string{named}, Cache: o.cache}), after, named)
	}
}

func worstWithFingerprint(findings []analyzer.Finding, fingerprint string) int {
	worst := -1
	for _, found := range findings {
		if found.Fingerprint == fingerprint {
			worst = max(worst, rankOf(found))
		}
	}
	return worst
}

func rankOf(found analyzer.Finding) int {
	return slices.Index([]string{"note", "warning", "error"}, found.Severity)
}

// shownByChange are the rules whose finding a change can raise or reveal, since the target was there or the build rendered.
var shownByChange = []string{
	"missing-reference", "orphaned-backend", "orphaned-monitor", "orphaned-selector", "orphaned-service", "stale-load-balancer",
	"render-failed", "unlisted-file",
}

func (o *oracle) compareStaged(staged, before, after []analyzer.Finding) {
	for _, found := range staged {
		rank := rankOf(found)
		isNew := worstWithFingerprint(after, found.Fingerprint) == rank && !slices.ContainsFunc(before, func(old analyzer.Finding) bool {
			return old.Fingerprint == found.Fingerprint && describe(old) == describe(found)
		})
		if !isNew && rank > 0 && !slices.Contains(shownByChange, found.Rule) {
			o.failure.Fatal("--staged gives what the full runs do not: ", describe(found))
		}
	}
	for _, found := range after {
		// A fault that moves to another file, or whose object a build renames, gets another fingerprint and is still old.
		isOld := slices.ContainsFunc(before, func(old analyzer.Finding) bool {
			isGone := worstWithFingerprint(after, old.Fingerprint) < 0
			sameField := old.Object == found.Object && old.Path == found.Path
			isAlike := old.Rule == found.Rule && (sameField || old.File == found.File && old.Line == found.Line)
			return rankOf(old) >= rankOf(found) && (old.Fingerprint == found.Fingerprint || isGone && isAlike)
		})
		if isOld || rankOf(found) == 0 {
			continue
		}
		o.staged++
		if !slices.ContainsFunc(staged, func(own analyzer.Finding) bool {
			return own.Rule == found.Rule && own.File == found.File && own.Line == found.Line
		}) {
			o.failure.Fatal("--staged misses ", describe(found))
		}
	}
}

func (o *oracle) compareNamed(named, full []analyzer.Finding, file string) {
	holds := func(findings []analyzer.Finding, found analyzer.Finding) bool {
		return slices.ContainsFunc(findings, func(other analyzer.Finding) bool { return cmp.Equal(found, other) })
	}
	for _, found := range named {
		if !holds(full, found) {
			o.failure.Fatal("naming ", file, " gives what a full run does not: ", describe(found))
		}
	}
	for _, found := range full {
		if found.File != file && !slices.ContainsFunc(found.Related, func(related analyzer.Related) bool { return related.File == file }) {
			continue
		}
		o.named++
		if !holds(named, found) {
			o.failure.Fatal("naming ", file, " misses ", describe(found))
		}
	}
}

func TestPartialRunsAgreeWithFullOnesInTheTreesOfTheScripts(t *testing.T) {
	testkit.NeedGit(t)
	named, staged := 0, 0
	for _, area := range []string{"alb", "change", "references", "repositories"} {
		scripts, _ := filepath.Glob(filepath.Join("cli", "testdata", area, "*.txtar"))
		for _, script := range scripts {
			t.Run(area+"/"+filepath.Base(script), func(t *testing.T) {
				o := compareScript(t, script)
				named += o.named
				staged += o.staged
			})
		}
	}
	if named == 0 || staged == 0 {
		t.Errorf("compared %d findings of named files and %d of changes", named, staged)
	}
}

// compareScript adds and deletes the file of a script's tree that has the most findings.
func compareScript(t *testing.T, script string) *oracle {
	archive, err := txtar.ParseFile(script)
	if err != nil {
		t.Fatal(err)
	}
	whole := map[string]string{}
	for _, file := range archive.Files {
		// A script gives its configurations to single folders, and some are broken on purpose.
		if !strings.HasSuffix(file.Name, ".klint.yaml") {
			whole[file.Name] = string(file.Data)
		}
	}
	o := newOracle(t, t)
	counts := map[string]int{}
	for _, found := range o.stage(whole) {
		counts[found.File] += rankOf(found)
	}
	if len(counts) == 0 {
		return o
	}
	chosen := slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b string) int { return counts[a] - counts[b] })
	without := maps.Clone(whole)
	delete(without, chosen)
	o.compare(without, whole, chosen)
	o.compare(whole, without, "")
	return o
}
