package parse

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var plainSamples = []string{
	"apiVersion: v1\nkind: Service # public\nmetadata:\n  name: web\n\n" +
		"  labels: {app: web, 'tier': \"front\"}\nspec:\n  ports:\n  - port: 80\n    name: http\n  -   port: 0x1F\n  selector:\n",
	"data:\n  script: |\n    echo hi # no comment\n\n      deeper\n  short: |-\n    one\n  # comment\n" +
		"  list:\n    - |\n      text\n    - [a, b:c, {d: [1.5, no]}, []]\n    - -x\n",
	"  a: http://example.com/#top\r\n  b: ${NAME}\r\n  c: ~\r\n  d.e/f: it's\r\n",
	"# ─── über ───\nspec:\n  about: one that’s long,\n    and goes on\n\n    here\n" +
		"  folded: >-\n    a\tb\n    c\n  kept: |+\n    x\n\n" +
		"  items:\n  - \"two\\n\n    lines\" # é\n  - größe: 1\n    b: !!str 2\n" +
		"  - k: [a,\n      b]\n    l: |\n      é\n      \tz\n  last: 'it''s'\nend: 1\n",
}

// dump writes all that a tree tells, positions included.
func dump(root *value.Node) string {
	var out strings.Builder
	root.Walk(func(node *value.Node) bool {
		indent, literal := node.LiteralIndent()
		key, at := node.KeySpan(), node.ValueSpan()
		if node.Kind() == value.Null && node.Text() == "" {
			at = node.Span()
		}
		fmt.Fprintf(
			&out,
			"%q %s+%d: %s %q %d %s+%d %d %t\n",
			node.Key(),
			key,
			key.Width,
			node.Kind(),
			node.Text(),
			node.Len(),
			at,
			at.Width,
			indent,
			literal,
		)
		return true
	})
	return out.String()
}

// agree reports whether the plain reader took the text, and fails if the decoder then reads it otherwise.
func agree(t *testing.T, text string) bool {
	t.Helper()
	document := Document{Text: text, Line: 3, Origin: &source.Origin{File: "f"}}
	root, plain := readPlain(document)
	if !plain {
		return false
	}
	judged := readWithDecoder(document)
	if len(judged) != 1 || judged[0].Root == nil || len(judged[0].Faults) > 0 || judged[0].Braces {
		t.Fatalf("the plain reader takes %q, of which the decoder says %+v", text, judged)
	}
	if got, want := dump(&root), dump(judged[0].Root); got != want {
		t.Fatalf("%q reads as\n%s\nand the decoder reads\n%s", text, got, want)
	}
	return true
}

func TestPlainReaderAgreesWithTheDecoder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{
		"",
		" ",
		"  ",
		"\n",
		"\n  ",
		"- ",
		"-",
		": ",
		":",
		" #",
		"#",
		"|",
		"|-",
		"'",
		"\"",
		"[",
		"]",
		"{",
		"}",
		",",
		"?",
		"a",
		"1",
		"y",
		"&a",
		"*a",
		"\\",
		"...",
		"<<",
		"\r\n",
		"\t",
		"é",
		">",
		"!",
		"\u00a0",
		"\u2028",
	}
	taken := 0
	for _, sample := range plainSamples {
		if !agree(t, sample) {
			t.Errorf("the plain reader gives up on %q", sample)
		}
		for range 5000 {
			text := sample
			for range 1 + random.IntN(3) {
				at := random.IntN(len(text))
				text = text[:at] + pieces[random.IntN(len(pieces))] + text[min(at+random.IntN(4), len(text)):]
			}
			if agree(t, text) {
				taken++
			}
		}
	}
	if taken < 1000 {
		t.Errorf("only %d edited samples were compared", taken)
	}
}

func FuzzPlainReader(f *testing.F) {
	for _, sample := range plainSamples {
		f.Add(sample)
	}
	f.Fuzz(func(t *testing.T, text string) { agree(t, text) })
}
