package analyzer_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/klint-dev/klint/analyzer"
)

var (
	slipRounds = flag.Int("slips", 1, "how many slips to make in the input of each script")
	slipSeed   = flag.Uint64("slip-seed", 1, "the seed of those slips")
)

// TestNoSlipCrashes makes in the scripts' input the slips that leave it valid YAML, which a fuzzer of bytes seldom finds.
func TestNoSlipCrashes(t *testing.T) {
	scripts, err := filepath.Glob("cli/testdata/*/*.txtar")
	if err != nil || len(scripts) == 0 {
		t.Fatal("found no scripts: ", err)
	}
	random := rand.New(rand.NewPCG(*slipSeed, 0))
	for _, script := range scripts {
		archive, err := txtar.ParseFile(script)
		if err != nil {
			t.Fatal(err)
		}
		files := slices.DeleteFunc(archive.Files, func(file txtar.File) bool { return !filepath.IsLocal(file.Name) })
		if !slices.ContainsFunc(files, canSlip) {
			continue
		}
		dir := t.TempDir()
		for _, file := range files {
			writeFiles(t, dir, map[string]string{file.Name: string(file.Data)})
		}
		files = slices.DeleteFunc(files, func(file txtar.File) bool { return !canSlip(file) })
		for range *slipRounds {
			file := files[random.IntN(len(files))]
			text := withSlip(string(file.Data), random)
			writeFiles(t, dir, map[string]string{file.Name: text})
			if crash := crashIn(t, dir); crash != "" {
				t.Errorf("%s crashes with this as %s:\n%s\n%s", script, file.Name, text, crash)
			}
			writeFiles(t, dir, map[string]string{file.Name: string(file.Data)})
		}
	}
}

// yamlField is a key with its value, if that is one word or is quoted.
var yamlField = regexp.MustCompile(`(\w+)"?:(?: +("[^"\n]*"|[\w./-]+)|\n)`)

func canSlip(file txtar.File) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json", ".gotmpl"}, filepath.Ext(file.Name)) && yamlField.Match(file.Data)
}

// withSlip misspells one key, or gives it a value of another type.
func withSlip(text string, random *rand.Rand) string {
	fields := yamlField.FindAllStringSubmatchIndex(text, -1)
	field := fields[random.IntN(len(fields))]
	keyEnd, start, end := field[3], field[4], field[5]
	others := []string{"null", "[]", "{}", "[null]", "[{}]", "1", `""`, `"${X}"`}
	other := others[random.IntN(len(others))]
	switch {
	case random.IntN(3) == 0:
		return text[:keyEnd-1] + "q" + text[keyEnd:]
	case start >= 0:
		return text[:start] + other + text[end:]
	}
	// What stood below the key goes to a new one beside it.
	indent := field[2] - strings.LastIndexByte(text[:field[2]], '\n') - 1
	return text[:keyEnd] + ": " + other + "\n" + strings.Repeat(" ", indent) + "former" + text[keyEnd:]
}

// crashIn passes an error, since a slip in the configuration is one.
func crashIn(t *testing.T, dir string) (crash string) {
	defer func() {
		if cause := recover(); cause != nil {
			crash = fmt.Sprint(cause)
		}
	}()
	_, _ = analyzer.Check(t.Context(), analyzer.Options{Dir: dir})
	return ""
}
