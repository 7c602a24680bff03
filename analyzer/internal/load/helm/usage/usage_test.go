package usage

import (
	"strings"
	"testing"
)

func usageOf(text string) *Usage {
	return Of([]Chart{{Files: []File{{Name: "templates/a.yaml", Text: text, Trees: Parse(text)}}, Texts: []string{text}}})
}

func TestWhatCannotBeFollowedCountsAsRead(t *testing.T) {
	helpers := []string{`{{ define "0" }}{{ end }}`}
	for name := range strings.FieldsSeq("0 00 000 0000 00000 000000 0000000 00000000") {
		helpers = append(helpers, `{{ define "`+name+`0" }}`+strings.Repeat(`{{ include "`+name+`" (dict) }}`, 10)+"{{ end }}")
	}
	doubling := strings.Join(helpers, "")
	for name, text := range map[string]string{
		"an unknown helper":       `{{ include "absent" . }}`,
		"the whole values":        `{{ toYaml $.Values }}`,
		"a broken template":       `{{ if }}`,
		"a walk without end":      doubling + `{{ include "000000000" (dict) }}`,
		"a recursive helper":      `{{ define "a" }}{{ include "a" .next }}{{ end }}{{ include "a" .Values }}{{ index .Values .x | toJson }}`,
		"a map that holds itself": `{{ $d := dict "top" $ }}{{ $_ := set $d "self" $d }}{{ toJson $d }}`,
	} {
		found := Of([]Chart{{Files: []File{{Name: "templates/a.yaml", Text: text, Trees: Parse(text)}}}})
		if !found.Top().At([]string{"any", "key"}).IsRead() {
			t.Errorf("with %s, a key counts as unread", name)
		}
	}
}

func FuzzWalk(f *testing.F) {
	f.Add(`{{ range $k, $v := .Values.a }}{{ if and $v.b (eq $v.c "x") }}{{ toYaml $v | nindent 2 }}{{ end }}{{ end }}`)
	f.Add(`{{ define "a" }}{{ include (printf "%s" .x) (merge (dict "a" .) .) }}{{ end }}{{ template "a" .Values }}`)
	f.Add("a:\n{{ with dig }}{{ ternary 1 }}{{ dig 1 }}{{ set . }}{{ else }}{{ $x := pick . }}{{ $x = gt 1 }}{{ end }}")
	f.Fuzz(func(t *testing.T, text string) {
		found := usageOf(text)
		for _, printed := range found.Prints {
			if !found.Top().At(printed.Key.Path).IsRead() {
				t.Errorf("%v is printed, and counts as unread", printed.Key.Path)
			}
		}
	})
}
