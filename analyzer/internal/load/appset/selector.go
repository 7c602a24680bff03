package appset

import (
	"github.com/klint-dev/klint/analyzer/internal/load/gotemplate"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// verdict is an answer that may be unknown. The least of several is their conjunction.
type verdict int

const (
	no verdict = iota
	maybe
	yes
)

func (v verdict) not() verdict { return yes - v }

func equal(a, b *value.Node) verdict {
	switch {
	case a.IsUnknown() || b.IsUnknown():
		return maybe
	case (a == nil) == (b == nil) && a.Text() == b.Text():
		return yes
	}
	return no
}

// selects applies a label selector to labels, or to flat parameters.
func selects(selector, labels *value.Node) verdict {
	if selector.IsUnknown() {
		return maybe
	}
	get := func(key string) *value.Node {
		if labels.Get(key) == nil && mayHave(labels, key) {
			return new(gotemplate.Text(key, gotemplate.Unknown))
		}
		return labels.Get(key)
	}
	result := yes
	for key, wanted := range selector.Get("matchLabels").Fields() {
		result = min(result, equal(get(key), wanted))
	}
	for expression := range selector.Get("matchExpressions").Items() {
		key := expression.Get("key")
		label := get(key.Text())
		isIn := no
		for choice := range expression.Get("values").Items() {
			isIn = max(isIn, equal(label, choice))
		}
		exists := equal(label, nil).not()
		holds, isKnown := map[string]verdict{
			"In": isIn, "NotIn": isIn.not(), "Exists": exists, "DoesNotExist": exists.not(),
		}[expression.Get("operator").Str()]
		if !isKnown || key.IsUnknown() {
			holds = maybe
		}
		result = min(result, holds)
	}
	return result
}
