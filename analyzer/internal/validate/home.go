package validate

import (
	"fmt"
	"iter"
	"slices"
)

func homeHelp(home path) string {
	if len(home) == 0 {
		return "It belongs at the top level: check its indentation."
	}
	return fmt.Sprintf("It belongs under %s: check its indentation.", home)
}

// homeOf searches outward from a map for the nearest one that has the key. It prefers maps that
// the object has, and enters others only a little way, or a pod would have a home for any word.
// A map that has the key already is the last resort.
func (ov *objectValidator) homeOf(key string, from path) (home path, taken bool) {
	const farthest = 6
	type place struct {
		at   path
		cost int
	}
	queue, seen := []place{{from, 0}}, map[string]bool{from.String(): true}
	visit := func(at path, cost int) {
		if cost > farthest || at.passes("status") {
			return
		}
		if name := at.String(); !seen[name] {
			seen[name] = true
			// A place comes after all those that cost no more.
			position, _ := slices.BinarySearchFunc(queue, cost+1, func(other place, cost int) int { return other.cost - cost })
			queue = slices.Insert(queue, position, place{at, cost})
		}
	}
	for len(queue) > 0 {
		here := queue[0]
		queue = queue[1:]
		holder := shapeAt(ov.shape, here.at)
		if holder == nil {
			continue
		}
		switch free := !here.at.child(key).exists(ov.object.Root); {
		case !hasField(holder, key):
		case free && (!taken || here.at.exists(ov.object.Root)):
			return append(path{}, here.at...), false
		case !free && !taken:
			home, taken = here.at, true
		}
		up := here.at.parent()
		if len(here.at) > 0 && here.at[len(up)].item {
			up = up.parent()
		}
		visit(up, here.cost+1)
		if here.cost == farthest {
			continue
		}
		isBeside := len(here.at) == len(from)-1 && here.at.holds(from)
		for at, cost := range ov.waysDown(here.at, isBeside) {
			visit(at, here.cost+cost)
		}
	}
	return home, taken
}

// waysDown yields those fields of a map that have fields themselves, and the cost of entering each. Beside the
// misplaced key's map, an absent field is another choice, as one type of volume is beside another, and is not entered.
func (ov *objectValidator) waysDown(from path, isBeside bool) iter.Seq2[path, int] {
	const presentCost, absentCost = 1, 3
	return func(yield func(path, int) bool) {
		holder := shapeAt(ov.shape, from)
		for _, name := range ov.fieldsAt(from) {
			below := holder.below(step{key: name})
			isList := below != nil && below.isList()
			if isList {
				below = below.below(step{item: true})
			}
			if !hasFields(below) {
				continue
			}
			at, cost := from.child(name), presentCost
			// A map counts as present once another key was sent there.
			if !at.exists(ov.object.Root) && !slices.ContainsFunc(ov.uncertainPaths, at.holds) {
				if cost = absentCost; isBeside && name != "metadata" && name != "spec" {
					continue
				}
			}
			if isList {
				at = append(at, step{item: true})
			}
			if !yield(at, cost) {
				return
			}
		}
	}
}

func hasField(holder shape, key string) bool {
	for name := range holder.names() {
		if name == key {
			return true
		}
	}
	return false
}

func hasFields(holder shape) bool {
	if holder == nil {
		return false
	}
	for range holder.names() {
		return true
	}
	return false
}
