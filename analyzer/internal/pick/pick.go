// Package pick takes items from lists of pointers, and changes none of the lists.
package pick

import "slices"

// Where returns the items that the caller accepts. If that is all of them, it returns the same list.
func Where[T any](items []*T, accept func(*T) bool) []*T {
	for i, item := range items {
		if accept(item) {
			continue
		}
		kept := items[:i:i]
		for _, later := range items[i+1:] {
			if accept(later) {
				kept = append(kept, later)
			}
		}
		return kept
	}
	return items
}

// FirstWhere returns the first item that the caller accepts, or nil.
func FirstWhere[T any](items []*T, accept func(*T) bool) *T {
	if i := slices.IndexFunc(items, accept); i >= 0 {
		return items[i]
	}
	return nil
}
