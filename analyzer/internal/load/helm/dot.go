package helm

import (
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

// topField is an expression that starts with a field of the top object.
var topField = lazy.Regexp(`^(?:\$\w*)?\.(Values|Release|Chart|Capabilities|Template|Files)\b\.?(\w*)(.*)`)

// narrowedDot reports whether a failure means that the dot has no such field as Values. No values can mend that.
func narrowedDot(expression, message string) (help string, isNarrowed bool) {
	match := topField().FindStringSubmatch(expression)
	if match == nil {
		return "", false
	}
	field, next, rest := match[1], match[2], match[3]
	// The engine names only the field that it could not reach, which .Values.image.image has twice.
	isNil := func(name string) bool {
		return strings.HasSuffix(message, "nil pointer evaluating interface {}."+name) && !strings.Contains(rest, "."+name)
	}
	isNarrowed = strings.Contains(message, "can't evaluate field "+field+" in type") || isNil(field) || isNil(next)
	return "Inside `with` and `range` the dot is another value: write $." + field + ", and pass $ to a helper.", isNarrowed
}
