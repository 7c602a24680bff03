package validate

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// randomMap draws from few keys and values, so that two trees have much in common.
func randomMap(random *rand.Rand, depth int) map[string]any {
	fields := map[string]any{}
	for _, key := range []string{"a", "b", "c"} {
		switch choice := random.IntN(5); {
		case choice == 0:
		case choice == 1 || depth == 0:
			fields[key] = random.IntN(2)
		case choice == 2:
			items := []any{}
			for range random.IntN(3) {
				items = append(items, randomMap(random, depth-1))
			}
			fields[key] = items
		default:
			fields[key] = randomMap(random, depth-1)
		}
	}
	return fields
}

func randomTree(t *testing.T, random *rand.Rand) *value.Node {
	t.Helper()
	text, err := json.Marshal(randomMap(random, 3))
	if err != nil {
		t.Fatal(err)
	}
	return parse.JSON("object.json", string(text))[0].Root
}

func editsBetween(before, after *value.Node) []edit {
	return editsOf(Update{Before: &object.Object{Root: before}, After: &object.Object{Root: after}})
}

func TestEditsLeadFromOneManifestToTheOther(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		before, after := randomTree(t, random), randomTree(t, random)
		edits := editsBetween(before, after)
		if edited := withEdits(before, edits...); !edited.Equal(after) {
			t.Fatalf("the edits of %s give %s, want %s", toJSON(before), toJSON(edited), toJSON(after))
		}
		for _, one := range edits {
			if left := editsBetween(withEdits(before, one), after); len(left) != len(edits)-1 {
				t.Fatalf("the edit of %s in %s leaves %d of %d", one.at, toJSON(before), len(left), len(edits))
			}
		}
	}
}

func TestUnknownValueIsNoEdit(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		before, after := randomTree(t, random), randomTree(t, random)
		edits := editsBetween(before, after)
		for i := range edits {
			edits[i].after = new(value.NewUnknown(after.Span()))
		}
		open := withEdits(before, edits...)
		if len(editsBetween(before, open))+len(editsBetween(open, before)) > 0 {
			t.Fatalf("%s differs from %s", toJSON(open), toJSON(before))
		}
	}
}
