package validate

import (
	"regexp"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// laterCosts lists the CEL calls to which the linked estimator gives a cost that older servers do not count.
// Source: the cost of the overload `matches`, beside `matches_string`, in cel-go's checker/cost.go.
var laterCosts = []struct {
	call  func() *regexp.Regexp
	since kinds.Version
}{
	{lazy.Regexp(`(^|[^.\w\s])\s*matches\s*\(`), 37},
}

// isCostOfLaterVersion reports whether a CRD's rule may be over its budget only in a later version than the target.
func (ov *objectValidator) isCostOfLaterVersion(r *refusal) (found bool) {
	if ov.object.GroupKind != kinds.CRD || !strings.Contains(r.Detail, "cost") || !strings.Contains(r.Detail, "exceed") {
		return false
	}
	rules := r.node
	if strings.Contains(r.Detail, "total") {
		rules = ov.object.Root
	}
	rules.Walk(func(node *value.Node) bool {
		for _, later := range laterCosts {
			isRule := node.Key() == "rule" || node.Key() == "messageExpression"
			found = found || isRule && ov.version < later.since && later.call().MatchString(node.Text())
		}
		return !found
	})
	return found
}
