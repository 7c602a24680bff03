package filter

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

func TestOnlyAnAddedOrWorseFindingIsNew(t *testing.T) {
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
		if fresh := New(later, earlier, &tree.Change{}); len(fresh) > 0 {
			t.Fatalf("moving made %v new", fresh)
		}
		if fresh := New(append(slices.Clip(later), findings.Draw(t, "added")), earlier, &tree.Change{}); len(fresh) != 1 {
			t.Fatalf("adding one made %v new", fresh)
		}
		later[0].Severity = finding.Error
		if fresh := New(later, earlier, &tree.Change{}); len(fresh) != 1 || fresh[0].Severity != finding.Error {
			t.Fatalf("raising one made %v new", fresh)
		}
	})
}

func FuzzComments(f *testing.F) {
	f.Add("# klint:ignore a, b why\n---\nkind: x\nlist: # klint:ignore c\n- 1\n\n// klint:ignore")
	f.Fuzz(func(t *testing.T, text string) {
		s := NewSuppressions()
		s.AddComments("a.yaml", text)
		for _, comment := range s.all {
			if comment.first < comment.at.Line || comment.last < comment.first {
				t.Errorf("the comment on line %d covers %d to %d", comment.at.Line, comment.first, comment.last)
			}
		}
	})
}
