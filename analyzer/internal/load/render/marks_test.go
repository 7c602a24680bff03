package render

import (
	"slices"
	"strings"
	"testing"
	"text/template"

	"pgregory.net/rapid"
)

func TestMarksNameTheLinesThatWroteTheText(t *testing.T) {
	result := InProcess(
		t.Context(),
		chartJob("{{- if false }}\na: 1\n{{- else }}\nb:\n  {{- print \"c: 3\" | nindent 2 }}\n{{- end }}\nd: 4\n"),
	)
	if want := []int32{0, 4, 0, 7}; len(result.Outputs) != 1 || !slices.Equal(result.Outputs[0].Lines, want) {
		t.Errorf("got %+v, want the lines %v", result, want)
	}
}

func execute(text string) (string, bool) {
	parsed, err := template.New("test").Parse(text)
	var out strings.Builder
	ok := err == nil && parsed.Execute(&out, []int{1, 2}) == nil
	return out.String(), ok
}

func checkMarksChangeNothing(t interface{ Fatalf(string, ...any) }, text string) {
	want, ok := execute(text)
	if !ok || strings.Contains(text+want, markStart) || strings.Contains(text+want, markEnd) {
		return
	}
	marked, _ := execute(string(markLines("test.yaml", []byte(text))))
	if got, _ := readMarks(marked); got != want {
		t.Fatalf("%q gives %q with marks, and %q without", text, got, want)
	}
}

func TestMarksChangeNoOutput(t *testing.T) {
	parts := []string{
		"a: b",
		" ",
		"\n",
		"\r\n",
		"- ",
		"é",
		"{{ 1 }}",
		"{{- 2 -}}",
		"{{/* c */}}",
		"{{ if . -}} x\n {{- else }}y{{ end }}",
		"{{ range . }}\n z{{ end }}",
	}
	rapid.Check(t, func(t *rapid.T) {
		checkMarksChangeNothing(t, strings.Join(rapid.SliceOf(rapid.SampledFrom(parts)).Draw(t, "parts"), ""))
	})
}

func FuzzMarks(f *testing.F) {
	f.Add("a:\n  {{- if . }}\n  b: {{ 1 -}} c\n{{ end }}")
	f.Fuzz(func(t *testing.T, text string) {
		// Loops and recursion could run for ever.
		if !strings.Contains(text, "range") && !strings.Contains(text, "template") && !strings.Contains(text, "block") {
			checkMarksChangeNothing(t, text)
		}
	})
}
