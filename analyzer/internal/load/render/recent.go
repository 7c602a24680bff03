package render

import (
	"sync"

	"k8s.io/utils/lru"
)

// keepRecent remembers what a function gave for the latest texts. One chart is rendered many times over, and to parse
// its files again would cost more than to run a few of its templates. Callers share a result, so none may change it.
func keepRecent[T any](count int, compute func(text string) T) func(text string) T {
	recent := sync.OnceValue(func() *lru.Cache { return lru.New(count) })
	return func(text string) T {
		if kept, isKept := recent().Get(text); isKept {
			return kept.(T)
		}
		result := compute(text)
		recent().Add(text, result)
		return result
	}
}
