package embedded

import (
	"encoding/json"
	"strings"
	"testing"
)

// FuzzTexts holds that no text makes a parser fail, that each error lies inside its text, and that valid JSON has none.
func FuzzTexts(f *testing.F) {
	for _, seed := range []string{
		"{\"a\": [1,], /* b */ \"c\": \"${D}\" 2}", "[\"\\", "{} [", "a:\n b\n  c: [", "sum(rate(up[5m]) # a\n",
		`{{ if .a }}{{ template "b" }}`, "{{ $labels.${A} \n", `{app="a"} |= "b"`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if err := jsonError(text); err != nil && json.Valid([]byte(text)) {
			t.Errorf("valid JSON gives %q", err.reason)
		}
		lacksAuths(text)
		isLogQL(text)
		yamlError(text)
		for _, err := range []*syntaxError{
			jsonError(text), queryError(text), templateError(text, parseAlertTemplate), templateError(text, parseSecretTemplate),
		} {
			if err != nil && (err.reason == "" || err.line > strings.Count(text, "\n")+1) {
				t.Errorf("the error %+v has no reason, or lies beyond the text", err)
			}
		}
	})
}
