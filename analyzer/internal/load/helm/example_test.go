package helm

import (
	"strings"
	"testing"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
)

func TestACommentedExampleIsToldFromProseAndFromTheNextKey(t *testing.T) {
	for comment, want := range map[string]string{
		"# - name: a\n#   port: 1\n\n# - name: b": `[{"name":"a","port":1}]`,
		"  # a: b\n  # c: d\n# The next key":      `{"a":"b","c":"d"}`,
		"# hosts:\n#   - a":                       `["a"]`,
		"# other: 1":                              "null",
		"  # Ref: the manual of the chart":        "null",
	} {
		if got := build.JSON(commentedExample(strings.Split(comment, "\n"), "hosts", 0)); got != want {
			t.Errorf("%q gives %s, want %s", comment, got, want)
		}
	}
}

func FuzzCommentedExample(f *testing.F) {
	f.Add("# - name: a\n#   port: 1\n#", 0)
	f.Fuzz(func(t *testing.T, comment string, indent int) {
		if commentedExample(strings.Split(comment, "\n"), "hosts", indent) != nil && !strings.Contains(comment, "#") {
			t.Errorf("%q is no comment, and gives an example", comment)
		}
	})
}
