package object

import (
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// FieldOrTypo returns a map's field, or else one whose key is a typo of that key. A misspelt key is a fault of its own,
// so other checks read what the author meant.
func FieldOrTypo(holder *value.Node, key string) *value.Node {
	if field := holder.Get(key); field != nil {
		return field
	}
	for name, field := range holder.Fields() {
		// Most maps simply lack the field, so compare the first letters before the costly test.
		if name != "" && strings.EqualFold(name[:1], key[:1]) && nearmiss.Typo(name, key) {
			return field
		}
	}
	return nil
}
