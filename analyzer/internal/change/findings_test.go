package change

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

func TestOnlyAnAddedOrWorseFindingIsnewAmong(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	word := rapid.SampledFrom([]string{"a", "b"})
	findings := rapid.Custom(func(t *rapid.T) finding.Finding {
		return finding.Finding{
			Rule: word.Draw(t, "rule"), Object: word.Draw(t, "object"), Message: word.Draw(t, "message"),
			Severity: finding.Warning, At: source.Start(word.Draw(t, "file")),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		earlier := rapid.SliceOfN(findings, 1, 8).Draw(t, "earlier")
		later := rapid.Permutation(earlier).Draw(t, "later")
		for i := range later {
			later[i].At = source.Start(word.Draw(t, "moved"))
			later[i].At.Line = 10 + i
		}
		if fresh := newAmong(later, earlier); len(fresh) > 0 {
			t.Fatalf("moving made %v new", fresh)
		}
		if fresh := newAmong(append(slices.Clip(later), findings.Draw(t, "added")), earlier); len(fresh) != 1 {
			t.Fatalf("adding one made %v new", fresh)
		}
		later[0].Severity = finding.Error
		if fresh := newAmong(later, earlier); len(fresh) != 1 || fresh[0].Severity != finding.Error {
			t.Fatalf("raising one made %v new", fresh)
		}
	})
}

func newAmong(later, earlier []finding.Finding) (fresh []finding.Finding) {
	for i, isOld := range Old(later, earlier, &tree.Change{}, nil) {
		if !isOld {
			fresh = append(fresh, later[i])
		}
	}
	return fresh
}
