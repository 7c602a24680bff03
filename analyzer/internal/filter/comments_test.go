package filter

import "testing"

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
