package explore

import (
	"encoding/json"
	"testing"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm/usage"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// FuzzExplore lets every trial with a setting fail, which takes the exploration through its shrinking.
func FuzzExplore(f *testing.F) {
	f.Add(`{{ range .Values.a }}{{ if .b }}{{ .c.d }}{{ end }}{{ end }}{{ if not .Values.e }}{{ fail "no" }}{{ end }}`, "a: []\ne: true")
	f.Add(`{{ with .Values.labels }}{{ toYaml . }}{{ else }}{{ if gt (len .Values) 0 }}{{ end }}{{ end }}`, "labels: {}")
	f.Fuzz(func(t *testing.T, template, values string) {
		var root *value.Node
		for _, document := range parse.Documents("values.yaml", values) {
			root = document.Root
		}
		file := usage.File{Name: "templates/a.yaml", Text: template, Trees: usage.Parse(template)}
		nothing := func([]string) *value.Node { return nil }
		result := Run(&Chart{
			Usage: usage.Of([]usage.Chart{{Files: []usage.File{file}}}),
			Value: func(path []string) *value.Node { return Follow(root, path) }, Schema: nothing, Example: nothing,
			IsLocked: func([]string) bool { return false }, Serves: func(string) bool { return false },
			IsOwn: func(string) bool { return true },
			Render: func(trial Trial) []Fault {
				if text := build.JSON(trial.Values()); !json.Valid([]byte(text)) {
					t.Errorf("the values %s are no JSON", text)
				}
				if len(trial.Settings) == 0 {
					return nil
				}
				return []Fault{{Class: NarrowedDot, Template: file.Name}}
			},
		})
		for _, found := range result.Findings {
			if len(found.Settings) != 1 {
				t.Errorf("%s is not the fewest settings", Arguments(found.Settings))
			}
		}
	})
}

func TestDemandsAreOnlyThoseThatSettingsDecide(t *testing.T) {
	const template = `{{ define "check" }}{{ if regexMatch "x" . }}{{ fail "no" }}{{ end }}{{ end }}` +
		`{{ include "check" .Values.a }}{{ include "check" .Values.b }}` +
		`{{ if or (regexMatch "x" .Values.a) (not .Values.c) }}{{ fail "no" }}{{ end }}`
	file := usage.File{Name: "templates/a.yaml", Text: template, Trees: usage.Parse(template)}
	refusals := usage.Of([]usage.Chart{{Files: []usage.File{file}}}).Refusals
	demands := demandsOf(refusals)
	if len(refusals) != 3 || len(demands) != 1 || demands[0] != refusals[2] {
		t.Errorf("%d of %d calls of fail are demands, want only the last of 3", len(demands), len(refusals))
	}
}
