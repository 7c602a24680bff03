package graph

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/testkit"
)

func TestASearchFindsTheWordsThatTheIndexHas(t *testing.T) {
	testkit.FixSeed(t)
	text := func(most int) *rapid.Generator[string] {
		parts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "é", "-", " ", ":", "\xff"}), 0, most)
		return rapid.Map(parts, func(parts []string) string { return strings.Join(parts, "") })
	}
	rapid.Check(t, func(t *rapid.T) {
		unread := newUnreadTexts([]*object.Unit{{Unread: []object.Unread{{Text: text(12).Draw(t, "text")}}}})
		word := text(2).Draw(t, "word")
		if searched, indexed := len(unread.holding(word)), len(unread.index()[word]); searched != indexed {
			t.Fatalf("the search finds %d texts, and the index %d", searched, indexed)
		}
	})
}
