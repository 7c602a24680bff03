// Package lazy puts off work that would otherwise slow each start.
package lazy

import (
	"regexp"
	"sync"
)

// Regexp compiles the expression on first use.
func Regexp(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}
