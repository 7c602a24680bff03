package parse

import (
	"fmt"
	"strings"
	"testing"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// outline gives each document's value of "a" with its place, and each fault with its line.
func outline(text string) string {
	var parts []string
	for _, document := range Documents("f", source.Decode(text)) {
		for _, fault := range document.Faults {
			parts = append(parts, fmt.Sprintf("%s@%d", fault.Rule, fault.At.Line))
		}
		if a := document.Root.Get("a"); a != nil {
			parts = append(parts, fmt.Sprintf("%s %s@%d:%d", a.Kind(), a.Canonical(), a.Span().Line, a.Span().Column))
		}
	}
	return strings.Join(parts, ", ")
}

var readings = map[string]string{
	"a: 1\n---#x\na: 2\n--- \n---\nnull\n---\na: 3": "integer 1@1:4, integer 2@3:4, integer 3@8:4",
	"a: 1\n...\n---\n\uFEFFa: 2\n":                  "integer 1@1:4, integer 2@4:4",
	"\xff\xfea\x00:\x00 \x00x\x00":                  "string x@1:4",
	"# caf\xe9\na: x":                               "string x@2:4",
	"b: \"\u2028\"\na: x":                           "string x@2:4",
	"a: |\n  ---\n":                                 "string ---\n@1:4",

	"%YAML 1.2\n---\na: 1\n": "syntax-error@1, integer 1@3:4",
	"--- {a: 1}\n":           "syntax-error@1, integer 1@1:9",
	"a: 1\n...\na: 2\n":      "integer 1@1:4, syntax-error@2, integer 2@3:4",
	"a: 1\r---\ra: 2\r":      "integer 1@1:4, syntax-error@3, integer 2@3:4",

	"a: Off": "boolean false@1:4", "a: yEs": "string yEs@1:4", "a: 0644": "integer 420@1:4", "a: 089": "number 89@1:4",
	"a: 1_000": "integer 1000@1:4", "a: 1e3": "number 1000@1:4", "a: 12e4567": "string 12e4567@1:4", "a: 22:22": "string 22:22@1:4",
	"a: 2024-01-15": "string 2024-01-15@1:4", "a: !Ref 1": "string 1@1:4", "a: .inf": "syntax-error@1", "~: 1": "syntax-error@1",
	"a: [${X}]": "list @1:1", "a: {{ x }}": "unknown @1:4", "a: $HOME/bin": "unknown $HOME/bin@1:4", "a: $(HOME)": "string $(HOME)@1:4",

	"x: &x {a: 1}\nz: &z {a: 2}\n<<: [*x, *z]": "integer 1@1:11",
	"x: &x {a: 1}\na: 2\n<<: *x":               "integer 2@2:4",
	"x: &x 1\n---\na: *x":                      "syntax-error@3",
	"a: &x [*x]":                               "syntax-error@1",
	"a: 1\n\"a\": 2":                           "duplicate-key@2, integer 2@2:6",
	"kind: A\nmetadata: {}\na: 1\nkind: B\nmetadata: {}\na: 2": "duplicate-key@4, integer 1@3:4, integer 2@6:4",

	"{\"a\"\n: \"\\/\\ud83d\\ude00\"}":          "string /😀@2:3",
	"{\"é\": 0, \"a\": 1}{\"a\": 2.0}":          "integer 1@1:15, number 2@1:23",
	"{\"a\": 1,}":                               "integer 1@1:7",
	"{\"a\": 1}\n{\"a\" 2 \"b\"}\n{\"a\": 3}\n": "integer 1@1:7, syntax-error@2, integer 3@3:7",
	"{\"a\": 1}\n---\na: 2":                     "integer 1@1:7, integer 2@3:4",
	"{\"a\": [\n1,\n":                           "syntax-error@2",

	"b:\n  c: 1\n  d: 2\n\te: 3\n":           "syntax-error@4",
	"b:\n  c: 1\n  d:\n    e: 1\n   f: 2\n":  "syntax-error@5",
	"b: \"open\nc: 1\nd: \"closed\"\ne: 1\n": "syntax-error@1",
	"b: [1, 2\nc: 1\n":                       "syntax-error@1",
	"b: 1\nc 2\nd: 3\n":                      "syntax-error@2",
	"b:\n  c:1\n  d: 2\n":                    "syntax-error@2",
	"b:\n- c 1\n\n  d: 2\n":                  "syntax-error@2",
	"b: 1\n<<<<<<< x\n---\nb: 2\n=======\n---\nb: 3\n>>>>>>> y\n---\na: 1\n": "syntax-error@2, integer 1@10:4",
	"<<<<<<< x\nb: 1\n---\na: 1\n":                                           "syntax-error@1, integer 1@4:4",
	"b:\n\u00a0c: 1\n":                                                       "syntax-error@2",
	"b: 1\nc: \x1b\n":                                                        "syntax-error@2",
}

func TestDocuments(t *testing.T) {
	for text, want := range readings {
		if got := outline(text); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	var aliases strings.Builder
	aliases.WriteString("l0: &l0 [x, x, x, x, x, x, x, x, x, x]\n")
	for level := 1; level < 7; level++ {
		fmt.Fprintf(&aliases, "l%d: &l%[1]d [%s]\n", level, strings.Repeat(fmt.Sprintf("*l%d, ", level-1), 10))
	}
	for name, trial := range map[string]struct{ text, want string }{
		"YAML within":     {"b: " + nested(900), ""},
		"deep YAML":       {"b: " + nested(1100), "input-limit@1"},
		"deeper YAML":     {"b: " + nested(20_000), "input-limit@1"},
		"deep JSON":       {`{"b": ` + nested(1100) + "}", "input-limit@1"},
		"deep by aliases": {"b: &b " + nested(600) + "\nc: " + strings.Replace(nested(600), "[]", "[*b]", 1), "input-limit@2"},
		"many aliases":    {aliases.String(), "input-limit@6"},
		"large aliases":   {"b: &b " + strings.Repeat("x", 1<<20) + "\nc: [" + strings.Repeat("*b, ", 70) + "]", "input-limit@2"},
	} {
		if got := outline(trial.text); got != trial.want {
			t.Errorf("%s: got %q, want %q", name, got, trial.want)
		}
	}
}

func TestEmbeddedTextKeepsTheLinesOfItsBlock(t *testing.T) {
	root := Documents("f", "first: 1\nblock: |\n    outer:\n      a: x\nquoted: 'a: x'\n")[0].Root
	inBlock := Embedded(root.Get("block"), root.Get("block").Str())[0].Root.Get("outer", "a").Span()
	inString := Embedded(root.Get("quoted"), root.Get("quoted").Str())[0].Root.Get("a").Span()
	if inBlock.String() != "f:4:10" || inString.String() != "f:5:9" || inString.Origin.Privacy != source.Hidden {
		t.Errorf("got %s and %s (privacy %d)", inBlock, inString, inString.Origin.Privacy)
	}
}

func FuzzDocuments(f *testing.F) {
	for text := range readings {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		text := source.Decode(raw)
		lines := strings.Count(text, "\n") + strings.Count(text, "\r") + 1
		inFile := func(at source.Span) {
			if at.File() != "f" || at.Line < 1 || at.Line > lines || at.Column < 1 {
				t.Fatalf("%s is not in %q", at, text)
			}
			source.Quote(text, at)
		}
		for _, document := range Documents("f", text) {
			if document.Root == nil && len(document.Faults) == 0 {
				t.Fatalf("a document of %q has neither content nor a fault", text)
			}
			for _, fault := range document.Faults {
				inFile(fault.At)
			}
			document.Root.Walk(func(node *value.Node) bool {
				inFile(node.Span())
				node.Canonical()
				node.IsTrue()
				return true
			})
		}
	})
}
