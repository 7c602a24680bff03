package value

import (
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// ShownKey is the key as a message may show it. A slip such as {password:hunter2} makes a key of a
// secret, and leaves it without a value.
func (n *Node) ShownKey() string {
	if !n.keyHoldsSecret() {
		return n.Key()
	}
	if name, _, joined := strings.Cut(n.key(), ":"); joined && isDataKey(name) {
		return name + ":" + source.Mask
	}
	return source.Mask
}

func (n *Node) keyHoldsSecret() bool {
	return n.Kind() == Null && !isDataKey(n.key()) && n.IsSecret()
}

// isDataKey reports whether a Secret could have the key.
func isDataKey(key string) bool {
	return !strings.ContainsFunc(key, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && r != '-' && r != '_' && r != '.'
	})
}
