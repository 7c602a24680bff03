package analyzer_test

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/zstd"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer"
	"github.com/klint-dev/klint/analyzer/internal/testkit"
)

// stateSamples returns the files of the Pulumi and Terraform scripts that have one of the extensions.
func stateSamples(t testing.TB, extensions ...string) (samples []txtar.File) {
	for _, area := range []string{"pulumi", "terraform"} {
		scripts, _ := filepath.Glob(filepath.Join("cli", "testdata", area, "*.txtar"))
		for _, script := range scripts {
			archive, err := txtar.ParseFile(script)
			if err != nil {
				t.Fatal(err)
			}
			for _, file := range archive.Files {
				if slices.Contains(extensions, filepath.Ext(file.Name)) {
					samples = append(samples, txtar.File{Name: filepath.Base(script) + "/" + file.Name, Data: file.Data})
				}
			}
		}
	}
	if len(samples) == 0 {
		t.Fatal("found no samples")
	}
	return samples
}

// verdictOn lists the findings on piped input without their places, or the reason why there are none.
func verdictOn(t testing.TB, input []byte) []string {
	report, err := analyzer.Check(t.Context(), analyzer.Options{Dir: os.TempDir(), Paths: []string{"-"}, Stdin: bytes.NewReader(input)})
	if err != nil {
		return []string{err.Error()}
	}
	var verdict []string
	for _, found := range report.Findings {
		verdict = append(verdict, fmt.Sprint(found.Severity, found.Rule, found.Object))
	}
	slices.Sort(verdict)
	return verdict
}

func gzipped(text []byte) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write(text)
	_ = writer.Close()
	return packed.Bytes()
}

func TestStateReadsAlikeHoweverItIsSaved(t *testing.T) {
	for _, sample := range stateSamples(t, ".json", ".tfstate") {
		var document map[string]any
		if json.Unmarshal(sample.Data, &document) != nil || strings.HasSuffix(sample.Name, ".tf.json") {
			continue
		}
		sorted, _ := json.MarshalIndent(document, "", "\t")
		oneLine, _ := json.Marshal(document)
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(sample.Data)
		forms := map[string][]byte{
			"with sorted keys": sorted, "on one line": oneLine, "in UTF-16": wide,
			"on Windows": append([]byte("\uFEFF"), bytes.ReplaceAll(sample.Data, []byte("\n"), []byte("\r\n"))...),
		}
		if document["checkpoint"] != nil {
			forms["with gzip"], forms["with zstd"] = gzipped(sample.Data), zstd.EncodeTo(nil, sample.Data)
		}
		want := verdictOn(t, sample.Data)
		for form, input := range forms {
			if difference := cmp.Diff(want, verdictOn(t, input)); difference != "" {
				t.Errorf("%s %s (-want +got):\n%s", sample.Name, form, difference)
			}
		}
	}
}

func TestStateThatCannotBeUnpacked(t *testing.T) {
	start := []byte(`{"version": 3, "checkpoint": {"latest": {"manifest": {"magic": ""}, "log": "`)
	padding := gzipped(bytes.Repeat([]byte("x"), 8<<20))
	cutShort := slices.Concat(gzipped(start), padding[:len(padding)/2])
	for want, input := range map[string][]byte{
		"input-limit":  slices.Concat(gzipped(start), bytes.Repeat(padding, 129)),
		"syntax-error": cutShort,
	} {
		if got := verdictOn(t, input); len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("got %q, want one %s", got, want)
		}
	}
}

// Marks that lie beyond the first bytes must be found too, and the lines around them kept private.
func TestStateWithLateMarks(t *testing.T) {
	plan := fmt.Sprintf(`{"configuration": {"padding": %q}, "format_version": "1.2", "resource_changes": [
		{"address": "kubernetes_config_map_v1.a", "type": "kubernetes_config_map_v1", "deposed": "0a1b", "change": {}}]}`,
		strings.Repeat("x", 1<<17))
	if got := verdictOn(t, []byte(plan)); len(got) != 1 || !strings.Contains(got[0], "pending-operation") {
		t.Errorf("got %q, want one pending-operation", got)
	}
}

// damage replaces one value at some depth of a JSON document.
func damage(t *rapid.T, node any) any {
	if rapid.IntRange(0, 7).Draw(t, "stop") > 0 {
		switch node := node.(type) {
		case map[string]any:
			if len(node) > 0 {
				key := rapid.SampledFrom(slices.Sorted(maps.Keys(node))).Draw(t, "key")
				node[key] = damage(t, node[key])
				return node
			}
		case []any:
			if len(node) > 0 {
				i := rapid.IntRange(0, len(node)-1).Draw(t, "index")
				node[i] = damage(t, node[i])
				return node
			}
		}
	}
	return rapid.SampledFrom([]any{
		nil, true, 0, -1.5, "", "::", "${X}", "[secret]", []any{}, []any{nil}, []any{node, node}, map[string]any{},
	}).
		Draw(t, "value")
}

func TestDamagedStateNeverLeaksASecret(t *testing.T) {
	testkit.FixSeed(t)
	samples := slices.DeleteFunc(stateSamples(t, ".json", ".tfstate"), func(sample txtar.File) bool { return !json.Valid(sample.Data) })
	rapid.Check(t, func(draws *rapid.T) {
		var document any
		_ = json.Unmarshal(samples[rapid.IntRange(0, len(samples)-1).Draw(draws, "sample")].Data, &document)
		for range rapid.IntRange(1, 4).Draw(draws, "changes") {
			document = damage(draws, document)
		}
		input, _ := json.Marshal(document)
		report, err := analyzer.Check(t.Context(), analyzer.Options{Dir: os.TempDir(), Paths: []string{"-"}, Stdin: bytes.NewReader(input)})
		// Every secret of the samples starts with this word.
		if shown, _ := json.Marshal(report); strings.Contains(fmt.Sprint(string(shown), err), "hush") {
			draws.Fatalf("a secret is in the report: %s %v", shown, err)
		}
	})
}

func FuzzState(f *testing.F) {
	for _, sample := range stateSamples(f, ".json", ".tfstate") {
		f.Add(sample.Data)
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		if first, second := verdictOn(t, input), verdictOn(t, input); !slices.Equal(first, second) {
			t.Errorf("two runs differ: %q and %q", first, second)
		}
	})
}

func FuzzTerraformSource(f *testing.F) {
	for _, sample := range stateSamples(f, ".tf") {
		f.Add(sample.Data, false)
	}
	f.Add([]byte(`{"resource": {"kubernetes_pod": {"a": {"count": "${2}", "dynamic": {"spec": {"for_each": [1], "content": {}}}}}}}`), true)
	f.Add([]byte("locals {\n a = "+strings.Repeat("(", 100_000)), false)
	f.Add([]byte("locals {\n a = "+strings.Repeat("!", 100_000)), false)
	f.Fuzz(func(t *testing.T, text []byte, isJSON bool) {
		dir, name := t.TempDir(), "main.tf"
		if isJSON {
			name += ".json"
		}
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			t.Fatal(err)
		}
		report, err := analyzer.Check(t.Context(), analyzer.Options{Dir: dir})
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range report.Findings {
			if found.File != name || found.Line < 1 {
				t.Errorf("a finding has no place: %+v", found)
			}
		}
	})
}
