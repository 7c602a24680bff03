package update

import (
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// largestValues bounds a file of values that is read a second time.
const largestValues = 1 << 20

func (h *gitHistory) editedValues(before *object.Object) (sides [][2]*value.Node) {
	for _, release := range before.Unit.Releases {
		for _, name := range append(slices.Clip(release.ValuesFiles), path.Join(release.Chart, "values.yaml")) {
			if _, edited := slices.BinarySearch(h.Edits.Files, name); edited {
				sides = append(sides, [2]*value.Node{readValues(h.Edits.Before, name), readValues(h.Edits.After, name)})
			}
		}
	}
	return sides
}

// readValues returns nil for a file that is absent or broken. The chart's render reports that.
func readValues(files tree.Tree, name string) *value.Node {
	text, err := tree.Read(files, name, largestValues, 0)
	if documents := parse.Documents(name, text); err == nil && len(documents) > 0 {
		return documents[0].Root
	}
	return nil
}
