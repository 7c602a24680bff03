package graph

import (
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// Group identifies a list of objects by where it lies in memory. References with equal names or equal selectors
// share one list of targets, so what is worked out for one of them holds for all.
type Group struct {
	first **object.Object
	size  int
}

// GroupOf identifies a list, which must not change afterwards.
func GroupOf(objects []*object.Object) Group {
	if len(objects) == 0 {
		return Group{}
	}
	return Group{&objects[0], len(objects)}
}

// smallGroup is the size up to which going through a list again costs less than remembering the result.
const smallGroup = 8

// PerGroup remembers the answers to questions about lists of objects. Without it, n references to the same n objects
// would take quadratic time. Its zero value is ready, and is safe for concurrent use.
type PerGroup[Question comparable, Answer any] struct {
	answers lazy.Map[groupQuestion[Question], Answer]
}

type groupQuestion[Question comparable] struct {
	group    Group
	question Question
}

// Get returns the result of compute, which must depend only on the objects and the question.
func (p *PerGroup[Question, Answer]) Get(objects []*object.Object, question Question, compute func() Answer) Answer {
	if len(objects) <= smallGroup {
		return compute()
	}
	return p.answers.Get(groupQuestion[Question]{GroupOf(objects), question}, compute)
}
