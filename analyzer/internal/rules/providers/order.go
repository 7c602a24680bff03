package providers

import "github.com/klint-dev/klint/analyzer/internal/object"

// order remembers how many steps at most come before each step. Only a deeper step can follow
// another, which ends most searches at once.
type order map[*object.Step]int

func (o order) depth(step *object.Step) int {
	if depth, seen := o[step]; seen {
		return depth
	}
	// Marking the step first ends a cycle, which only a damaged input has.
	o[step] = 0
	depth := 0
	for _, earlier := range step.After {
		depth = max(depth, o.depth(earlier)+1)
	}
	o[step] = depth
	return depth
}

// follows reports whether one step must wait for another, directly or through others.
func (o order) follows(later, earlier *object.Step) bool {
	floor := o.depth(earlier)
	seen := map[*object.Step]bool{}
	for pending := []*object.Step{later}; len(pending) > 0; pending = pending[1:] {
		for _, step := range pending[0].After {
			if step == earlier {
				return true
			}
			if !seen[step] && o.depth(step) > floor {
				seen[step] = true
				pending = append(pending, step)
			}
		}
	}
	return false
}
