package analyzer_test

import (
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

const editsPerRepository = 7

// edit is a file's new text.
type edit struct{ file, text string }

// timeChanges reports the median of each way to run klint, over one edit after another.
func timeChanges(b *testing.B, dir string, edits []edit) {
	klint := builtKlint(b)
	times := map[string][]time.Duration{}
	run := func(name, cache string, arguments ...string) {
		took, _, _ := timeWithCache(b, dir, cache, append([]string{klint}, arguments...))
		times[name] = append(times[name], took)
	}
	for _, edit := range edits {
		warm := b.TempDir()
		run("version", warm, "version")
		run("full-uncached", warm, "check", "--no-cache")
		run("full-cold", warm, "check")
		writeFiles(b, dir, map[string]string{edit.file: edit.text})
		git(b, dir, "add", ".")
		run("staged-warm", warm, "check", "--staged")
		run("staged-cold", b.TempDir(), "check", "--staged")
		git(b, dir, "reset", "--hard")
	}
	b.ReportMetric(0, "ns/op")
	for name, taken := range times {
		b.ReportMetric(median(taken), name+"-ms")
	}
}

// BenchmarkProcessClones times changes of one image's tag in public repositories. It needs -clones.
func BenchmarkProcessClones(b *testing.B) {
	timed := []string{"onedr0p/home-ops", "lsst-sqre/phalanx", "aws-samples/eks-workshop-v2"}
	for _, repository := range readCorpus(b) {
		if slices.Contains(timed, repository.name) {
			b.Run(repository.name, func(b *testing.B) {
				dir := repository.checkOut(b)
				timeChanges(b, dir, tagEdits(b, dir))
			})
		}
	}
}

// tagEdits picks the same files on every run, and gives an image in each another tag.
func tagEdits(b *testing.B, dir string) (edits []edit) {
	tag := regexp.MustCompile(`(?m)^( +(?:- )?(?:tag: "?|image: "?\S+:)v?)(\d)`)
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || strings.HasPrefix(name, "vendor/") || filepath.Ext(name) != ".yaml" {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		if tag.Match(text) {
			edits = append(edits, edit{name, tag.ReplaceAllString(string(text), "${1}9${2}")})
		}
		return err
	})
	if err != nil || len(edits) < editsPerRepository {
		b.Fatalf("found %d files with a tag: %v", len(edits), err)
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(edits), func(i, j int) { edits[i], edits[j] = edits[j], edits[i] })
	return edits[:editsPerRepository]
}
