package registry

import (
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/testkit"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

func TestEveryDataFileIsWellFormed(t *testing.T) {
	if _, err := load(); err != nil {
		t.Fatal(err)
	}
}

func TestAMistakeInARowIsNamedWithItsLine(t *testing.T) {
	for row, want := range map[string]string{
		"{from: [A.b], to: Secret, nick: x}":            `line 3: there is no key "nick" here`,
		"{from: A.b, to: Secret, name: x}":              `line 3: "from" must be of the type list, not string: write ["A.b"]`,
		"{from: [A.b], to: Secret}":                     `line 3: a reference needs either "name" or "selector"`,
		"{from: [A.b], to: Secret, selector: x}":        "line 3: a selector must lead to Pod or Service",
		"{from: [A.b], to: Secret, name: x, when: [x]}": `line 3: "when" must be of the type map, not list`,
		"null": "line 3: this must be of the type map, not null",
	} {
		if _, err := read("sources: [test]\nreferences:\n  - " + row + "\n"); err == nil || err.Error() != want {
			t.Errorf("%s gives %v, not %s", row, err, want)
		}
	}
}

func document(text string) *value.Node { return parse.Documents("", text)[0].Root }

func TestConditions(t *testing.T) {
	for _, test := range []struct {
		conditions, holder string
		want               bool
	}{
		{"{kind: [Service, null]}", "{name: a}", true},
		{"{kind: [Service, null]}", "{kind: Service}", true},
		{"{kind: [Service, null]}", "{kind: ''}", false},
		{"{kind: [Service]}", "{name: a}", false},
		{"{kind: ['']}", "{kind: {}}", false},
		{"{kind: ['*']}", "{kind: {}}", true},
		{"{kind: ['*']}", "{kind: ''}", false},
		{"{name: ['*@*'], kind: [null]}", "{name: a@file}", true},
		{"{'notes[a.b/c]': [x]}", "{notes: {a.b/c: x}}", true},
	} {
		var conditions Conditions
		if err := Decode(document(test.conditions), &conditions); err != nil {
			t.Fatal(err)
		}
		if got := conditions.All(document(test.holder)); got != test.want {
			t.Errorf("%s of %s is %v", test.conditions, test.holder, got)
		}
	}
}

func TestAPathVisitsEachItem(t *testing.T) {
	root := document("{a: [{b: [{c: one}, {c: two}]}, {b: wrong}, {b: [{c: three}]}]}")
	var found []string
	NewPath("a[].b[].c").Each(root, func(node *value.Node) { found = append(found, node.Str()) })
	if !slices.Equal(found, []string{"one", "two", "three"}) {
		t.Errorf("found %q", found)
	}
}

func TestAPatternMatchesAsAGlobDoes(t *testing.T) {
	testkit.FixSeed(t)
	text := func(letters ...string) *rapid.Generator[string] {
		parts := rapid.SliceOfN(rapid.SampledFrom(letters), 0, 6)
		return rapid.Map(parts, func(parts []string) string { return strings.Join(parts, "") })
	}
	rapid.Check(t, func(t *rapid.T) {
		pattern, name := text("a", "b", "*").Draw(t, "pattern"), text("a", "b").Draw(t, "name")
		if want, _ := path.Match(pattern, name); Pattern(pattern).Matches(name) != want {
			t.Fatalf("a glob gives %v", want)
		}
	})
}

func BenchmarkLoad(b *testing.B) {
	for b.Loop() {
		if _, err := load(); err != nil {
			b.Fatal(err)
		}
	}
}
