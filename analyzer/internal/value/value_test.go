package value_test

import (
	"fmt"
	"testing"

	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

func read(text string) *value.Node { return parse.Documents("f", text)[0].Root }

func TestMayBecome(t *testing.T) {
	for trial, want := range map[[2]string]bool{
		{"web-${STAGE}", "web-prod"}: true, {"$APP-db", "shop-db"}: true, {"{{ a }}-x-${B:-c}", "1-x-2"}: true,
		{"", "any"}: true, {"<name>", "any"}: true,
		{"web-${STAGE}", "api-prod"}: false, {"${APP}-db", "shop-cache"}: false, {"$lower", "x"}: false, {"web", "web"}: true,
	} {
		if value.MayBecome(trial[0], trial[1]) != want {
			t.Errorf("MayBecome(%q, %q) is not %t", trial[0], trial[1], want)
		}
	}
}

func TestASecretDoesNotFormat(t *testing.T) {
	root := read("data: {pin: 1234, list: [walrus]}")
	root.Get("data").MarkSecret()
	got := fmt.Sprintf("%s %q %v", root.Get("data", "pin"), root.Get("data", "list").Index(0), root.Get("data"))
	if got != "[secret] [secret] [secret]" {
		t.Error(got)
	}
}

func TestEqualIgnoresSpellingAndOrder(t *testing.T) {
	a := read("{on: yes, mode: 0644, list: [1, 2]}")
	if !a.Equal(read("{list: [1, 2], mode: 420, 'true': true}")) || a.Equal(read("{on: yes, mode: 0644, list: [2, 1]}")) {
		t.Error("content is compared wrongly")
	}
}

func FuzzFindFollowsPathTo(f *testing.F) {
	f.Add(`{"a": [{"name": "x", "b.c/d": {"0": 1, "": [[2]]}}], "e]": null}`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, document := range parse.JSON("f", text) {
			root := document.Root
			root.Walk(func(node *value.Node) bool {
				path := root.PathTo(node).Exact
				if found, exact := root.Find(path); found != node || !exact {
					t.Fatalf("%q does not lead back to its node in %q", path, text)
				}
				return true
			})
		}
	})
}
