package value

import (
	"flag"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestTextsThatSomeValuesMakeEqualMayEqual(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	parts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", Symbol("x"), Symbol("y")}), 0, 3)
	values := []string{"", "a", "b", "ab", "ba", "aab"}
	rapid.Check(t, func(t *rapid.T) {
		a, b := strings.Join(parts.Draw(t, "a"), ""), strings.Join(parts.Draw(t, "b"), "")
		for _, x := range values {
			for _, y := range values {
				fill := strings.NewReplacer(Symbol("x"), x, Symbol("y"), y)
				if fill.Replace(a) == fill.Replace(b) && !MayEqual(a, b) {
					t.Fatalf("%q and %q are equal with x=%q and y=%q", a, b, x, y)
				}
			}
		}
	})
}

func TestEqualSymbolsCancelOut(t *testing.T) {
	for _, pair := range [][2]string{{"${var.x}", "${var.x}-db"}, {"${var.x}-web", "${var.y}-db"}, {"web-${var.x}", "db"}} {
		if MayEqual(pair[0], pair[1]) {
			t.Errorf("no values make %q equal %q", pair[0], pair[1])
		}
	}
}
