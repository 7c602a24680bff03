package gotemplate

import (
	"strings"
	"testing"
	"text/template"

	"github.com/Masterminds/sprig/v3"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const sample = `{name: web, count: 3, none: null, ready: true, tags: [a, b], disk: {size: 2Gi}, hidden: "${unknown}"}`

func renderText(text string) (string, Outcome) {
	carrier := value.NewString(text, source.Start("template"))
	result, outcome := ForApplicationSet(&Budget{}, true).String(&carrier, parse.Documents("data", sample)[0].Root)
	return result.Text(), outcome
}

var knownTemplates = []string{
	`{{ .name }}-{{ $.disk.size }} {{ (.disk).size | lower }} {{ .none }}`,
	`{{ if and .ready (gt .count 2) }}a{{ else if .name }}b{{ end }}{{ or .none "c" }}{{ and .none .name }}`,
	`{{ range $i, $tag := .tags }}{{ if eq $i 1 }}{{ break }}{{ end }}{{ $tag }}{{ else }}none{{ end }}{{ range 2 }}x{{ end }}`,
	`{{ with $d := .disk }}{{ .size }}{{ $d.size }}{{ end }}{{ $n := 1 }}{{ $n = add $n .count }}{{ $n }}`,
	`{{ define "a" }}<{{ . }}>{{ end }}{{ template "a" .name }}{{ template "a" }}{{ block "b" .disk }}{{ .size }}{{ end }}`,
	`{{ index .tags 1 }}{{ index . "disk" "size" }}{{ len .tags }}{{ not .ready }}{{ printf "%03d" .count }}{{ eq .name "a" "web" }}`,
	`{{ dig "disk" "class" "fast" . }}{{ hasKey .disk "size" }}{{ get .disk "x" }}{{ .tags | join "," | quote }}{{ addf 1 2.5 }}`,
	`{{ merge (dict "a" 1) .disk | toJson }}{{ .none | default "d" }}{{ ternary 1 2 .ready }}{{ (split "e" .name)._0 }}`,
}

func TestKnownValuesGiveWhatGoGives(t *testing.T) {
	data := map[string]any{
		"name": "web", "count": 3, "none": nil, "ready": true, "tags": []any{"a", "b"}, "disk": map[string]any{"size": "2Gi"},
	}
	for _, text := range knownTemplates {
		var want strings.Builder
		if err := template.Must(template.New("").Funcs(sprig.TxtFuncMap()).Parse(text)).Execute(&want, data); err != nil {
			t.Fatal(err)
		}
		if got, outcome := renderText(text); got != want.String() || outcome.Failure != nil {
			t.Errorf("%s gives %q and %v, and in Go %q", text, got, outcome.Failure, want.String())
		}
	}
}

func TestUnknownValuesStayUnknown(t *testing.T) {
	for text, want := range map[string]string{
		`a-{{ .hidden | quote }}`:                        `a-"${unknown}"`,
		`{{ .hidden.a.b | b64enc }}{{ add 1 .hidden }}`:  Unknown + Unknown,
		`{{ if eq .hidden "a" }}1{{ else }}2{{ end }}`:   Unknown,
		`{{ if and .hidden .ready }}1{{ end }}`:          Unknown,
		`{{ if .hidden }}1{{ else }}1{{ end }}`:          "1",
		`{{ if not .hidden }}{{ fail "no" }}{{ end }}ok`: "ok",
		`{{ range .hidden }}{{ .name }}{{ end }}`:        Unknown,
		`{{ now | date "2006" }}`:                        Unknown,
	} {
		if got, outcome := renderText(text); got != want || outcome.Failure != nil {
			t.Errorf("%s gives %q and %v, want %q", text, got, outcome.Failure, want)
		}
	}
}

var endlessTemplates = []string{
	`{{ range 9000000000 }}{{ end }}`,
	`{{ range 9000 }}{{ range 9000 }}{{ end }}{{ end }}`,
	`{{ until 9000000000 }}`,
	`{{ untilStep 0 1 -9223372036854775808 }}`,
	`{{ repeat 9000000000 "a" }}`,
	`{{ indent 9000000000 "a" }}`,
	`{{ define "a" }}{{ template "a" }}{{ template "a" }}{{ end }}{{ template "a" }}`,
	`{{ $t := "{{ tpl . . }}" }}{{ tpl $t $t }}`,
	`{{ $a := "a" }}{{ range 99 }}{{ $a = cat $a $a }}{{ end }}`,
	`{{ $a := list }}{{ range 99 }}{{ $a = list $a $a }}{{ end }}{{ $a }}`,
	`{{ $a := dict }}{{ $_ := set $a "a" $a }}{{ $a }}`,
}

func TestEndlessTemplatesEnd(t *testing.T) {
	for _, text := range endlessTemplates {
		if _, outcome := renderText(text); outcome.Failure == nil || outcome.Failure.Rule != finding.InputLimit {
			t.Errorf("%s gives %v, want the limit", text, outcome.Failure)
		}
	}
}

func FuzzValues(f *testing.F) {
	for _, text := range knownTemplates {
		f.Add("a: " + text + "\nb:\n{{ toYaml . | indent 2 }}\n")
	}
	data := parse.Documents("data", sample)[0].Root
	f.Fuzz(func(t *testing.T, text string) {
		text = source.Decode(text)
		document := ForApplicationSet(&Budget{}, false).Values(InFile("template", text, 1), data)
		document.Root.Walk(func(node *value.Node) bool {
			if at := node.Span(); at.Line < 1 || at.Line > strings.Count(text, "\n")+1 {
				t.Errorf("a value stands at %s, outside the template", at)
			}
			return true
		})
	})
}
