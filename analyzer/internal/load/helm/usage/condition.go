package usage

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Operator says what a condition asks.
type Operator uint8

const (
	// Filled holds if the key's value is not empty.
	Filled Operator = iota
	// Equals holds if the key's value is the constant.
	Equals
	// Exceeds holds if the key's value is a number above the constant.
	Exceeds
	// Serves holds if the cluster has the API that the constant names.
	Serves
	// All holds if all of its parts do, and so if it has none.
	All
	// Not holds if its one part does not.
	Not
)

// Condition is what a template tests. A nil one cannot be told from the syntax.
type Condition struct {
	Operator Operator
	Key      *Key
	Constant *value.Node
	Parts    []*Condition
}

func all(parts ...*Condition) *Condition { return &Condition{Operator: All, Parts: parts} }

func not(part *Condition) *Condition { return &Condition{Operator: Not, Parts: []*Condition{part}} }

func either(parts ...*Condition) *Condition {
	negated := make([]*Condition, len(parts))
	for i, part := range parts {
		negated[i] = not(part)
	}
	return not(all(negated...))
}

func decided(holds bool) *Condition {
	if holds {
		return all()
	}
	return not(all())
}

// size counts the parts up to a limit. Variables let a few lines build a condition of any size.
func (c *Condition) size(limit int) int {
	size := 1
	if c == nil {
		return size
	}
	for _, part := range c.Parts {
		if size > limit {
			break
		}
		size += part.size(limit - size)
	}
	return size
}

// bounded gives up on a condition that is too large to solve.
func bounded(c *Condition) *Condition {
	const largest = 200
	if c.size(largest) > largest {
		return nil
	}
	return c
}

func (c *Condition) mayDependOn(key *Key) bool {
	return c == nil || c.Key == key || slices.ContainsFunc(c.Parts, func(part *Condition) bool { return part.mayDependOn(key) })
}
