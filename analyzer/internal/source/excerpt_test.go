package source

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestQuote(t *testing.T) {
	long := strings.Repeat("x", 200)
	for _, trial := range []struct {
		line, marked string
		privacy      Privacy
		secret       bool
		want         string
	}{
		{"  é: web # front\r\n", "web", Public, false, "  é: «web» # front"},
		{"a: \x1b[2J\u202e ##[error]", "a", Public, false, `«a»: \x1b[2J\u202e ##\[error]`},
		{long + " web " + long, "web", Public, false, "…" + long[:59] + " «web» " + long[:39] + "…"},
		{`{"pin":"1234","name":"web","key":"5678"}`, `"web"`, Private, false, `… "name":«"web"» …`},
		{"  pin: 1234", "pin", Private, false, "  «pin» …"},
		{"  pin: 1234", "1234", Private, true, "  pin: «[secret]»"},
		{"  config: dG9rZW4=", "dG9rZW4=", Hidden, false, "  config: «[secret]»"},
		{"  values: |", "|", Hidden, true, "  values: «|»"},
		{"a: ##vso[task.complete]", "a", Public, false, `«a»: ##vso\[task.complete]`},
	} {
		before, _, _ := strings.Cut(trial.line, trial.marked)
		at := Span{
			Origin: &Origin{Privacy: trial.privacy},
			Column: utf8.RuneCountInString(before) + 1,
			Width:  len(trial.marked),
			Secret: trial.secret,
		}
		if got := Quote(trial.line, at); got.Before+"«"+got.Marked+"»"+got.After != trial.want {
			t.Errorf("%q: got %q, want %q", trial.line, got, trial.want)
		}
	}
}
