package analyzer_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer"
)

// switchKinds are the ways in which a chart keeps a branch off. NAME becomes the switch's key.
var switchKinds = []struct{ condition, value, argument string }{
	{"$.Values.NAME", "false", "--set NAME=true"},
	{"not $.Values.NAME", "true", "--set NAME=false"},
	{"$.Values.NAME.enabled", "{enabled: false}", "--set NAME.enabled=true"},
	{`eq $.Values.NAME "large"`, "small", "--set NAME=large"},
	{`index $.Values "NAME"`, `""`, "--set NAME=sample"},
	{"gt (int $.Values.NAME) 1", "1", "--set NAME=2"},
}

// readKinds are the ways in which a template reads NAME.text, and nothing else of NAME.
var readKinds = []string{
	"{{ .Values.NAME.text }}",
	"{{ with .Values.NAME }}{{ .text }}{{ end }}",
	"{{ $own := .Values.NAME }}{{ $own.text }}",
	`{{ index .Values "NAME" "text" }}`,
	`{{ dig "text" "none" .Values.NAME }}`,
	`{{ include "text" (dict "of" .Values.NAME) }}`,
	`{{ range list .Values.NAME }}{{ .text }}{{ end }}`,
	`{{ (merge (dict) .Values.NAME).text }}`,
}

func checkChart(t *testing.T, failure *rapid.T, values, template string) []analyzer.Finding {
	dir := t.TempDir()
	writeFiles(t, dir, map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0}", "values.yaml": values, "templates/a.yaml": template,
		"templates/_helpers.tpl": `{{ define "text" }}{{ .of.text }}{{ end }}`,
	})
	report, err := analyzer.Check(t.Context(), analyzer.Options{Dir: dir})
	if err != nil {
		failure.Fatal(err)
	}
	return report.Findings
}

func TestAFaultInAnyBranchIsFoundWithJustTheValuesThatEnterIt(t *testing.T) {
	seeded(t, 30, func(r *rapid.T) {
		branches := rapid.SliceOfN(rapid.SliceOfN(rapid.SampledFrom(switchKinds), 1, 3), 1, 5).Draw(r, "branches")
		broken := rapid.IntRange(-1, len(branches)-1).Draw(r, "broken")
		var values, template strings.Builder
		var wanted []string
		template.WriteString("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  labels:\n    a: b\n")
		for i, switches := range branches {
			for j, kind := range switches {
				named := strings.NewReplacer("NAME", fmt.Sprintf("key%d%d", i, j)).Replace
				fmt.Fprintln(&values, named("NAME: "+kind.value))
				fmt.Fprintln(&template, named("{{- if "+kind.condition+" }}"))
				if i == broken {
					wanted = append(wanted, named(kind.argument))
				}
			}
			if i == broken {
				fmt.Fprintf(&template, "    label%d: {{ with 1 }}{{ .Values.text }}{{ end }}\n", i)
			} else {
				fmt.Fprintf(&template, "    label%d: b\n", i)
			}
			template.WriteString(strings.Repeat("{{- end }}\n", len(switches)))
		}
		findings := checkChart(t, r, values.String(), template.String())
		if len(findings) != min(1, len(wanted)) {
			r.Fatalf("got %v for\n%s", findings, &template)
		}
		for _, found := range findings {
			_, command, _ := strings.Cut(found.Help, "helm template . ")
			isAbsent := func(argument string) bool { return !strings.Contains(command, argument) }
			if strings.Count(command, "--set") != len(wanted) || slices.ContainsFunc(wanted, isAbsent) {
				r.Fatalf("got %q, want %q", found.Help, wanted)
			}
		}
	})
}

func TestJustTheKeysThatNothingReadsAreUnused(t *testing.T) {
	seeded(t, 30, func(r *rapid.T) {
		var values, template strings.Builder
		var wanted, got []int
		template.WriteString("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n")
		for i, read := range rapid.SliceOfN(rapid.SampledFrom(readKinds), 1, 6).Draw(r, "reads") {
			name := fmt.Sprint("key", i)
			fmt.Fprintf(&template, "  %s: %s\n", name, strings.ReplaceAll(read, "NAME", name))
			fmt.Fprintf(&values, "%s:\n  text: a\n", name)
			if rapid.Bool().Draw(r, "leftover") {
				values.WriteString("  leftover: b\n")
				wanted = append(wanted, strings.Count(values.String(), "\n"))
			}
		}
		for _, found := range checkChart(t, r, values.String(), template.String()) {
			if found.Rule != "unused-value" {
				r.Fatalf("got %v", found)
			}
			got = append(got, found.Line)
		}
		if !slices.Equal(got, wanted) {
			r.Fatalf("got lines %v, want %v, for\n%s", got, wanted, &template)
		}
	})
}
