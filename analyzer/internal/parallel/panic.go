package parallel

import (
	"fmt"
	"runtime/debug"
)

// Panic carries a panic from one goroutine to another, with the stack on which it began.
type Panic struct {
	Cause any
	Stack []byte
}

// Recovered takes the result of recover, and must be called in the same deferred function.
func Recovered(cause any) *Panic {
	if carried, isCarried := cause.(*Panic); isCarried {
		return carried
	}
	return &Panic{Cause: cause, Stack: debug.Stack()}
}

func (p *Panic) Error() string { return fmt.Sprintf("%v\n\n%s", p.Cause, p.Stack) }
