package policy

import (
	"context"
	"runtime"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/open-policy-agent/opa/v1/ast"
	"github.com/open-policy-agent/opa/v1/topdown"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// What a user's policy may spend on one input. docs/policies.md states them.
const (
	timeLimit       = 5 * time.Second
	timePerDocument = 10 * time.Millisecond
	memoryLimit     = 1 << 30
	watchInterval   = 100 * time.Millisecond
)

// patience is longer for the array of --combine.
func patience(input *ast.Term) time.Duration {
	if documents, combined := input.Value.(*ast.Array); combined {
		return timeLimit + time.Duration(documents.Len())*timePerDocument
	}
	return timeLimit
}

// guard stops an evaluation that passes a limit, and says where it was stuck.
func guard(ctx context.Context, limit time.Duration, start *ast.Location, run func(topdown.Cancel, topdown.QueryTracer) error) error {
	excess, err := watch(ctx, limit, func(cancel topdown.Cancel) error { return run(cancel, nil) })
	if excess == "" || err == nil {
		return err
	}
	// Tracing is too slow to leave on, so the place is found in a second, short run.
	last := &lastPlace{start}
	_, _ = watch(ctx, limit/10, func(cancel topdown.Cancel) error { return run(cancel, last) })
	return faultAt(last.at, "the policy does not end: it %s on one input", excess)
}

// watch names the limit that made it cancel the work. Most work ends before the first look at it.
func watch(ctx context.Context, limit time.Duration, work func(topdown.Cancel) error) (excess string, err error) {
	var reason atomic.Value
	var done atomic.Bool
	cancel, deadline := topdown.NewCancel(), time.Now().Add(limit)
	timer := time.AfterFunc(watchInterval, func() {
		for before := heapBytes(); !done.Load(); time.Sleep(watchInterval) {
			switch {
			case ctx.Err() != nil:
			case time.Now().After(deadline):
				reason.Store("ran for more than " + limit.String())
			case holdsMoreThan(before + memoryLimit):
				reason.Store("took more than " + source.Size(memoryLimit))
			default:
				continue
			}
			cancel.Cancel()
			return
		}
	})
	err = work(cancel)
	timer.Stop()
	done.Store(true)
	excess, _ = reason.Load().(string)
	return excess, err
}

func holdsMoreThan(bytes uint64) bool {
	if heapBytes() <= bytes {
		return false
	}
	runtime.GC()
	return heapBytes() > bytes
}

func heapBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// lastPlace is a tracer that remembers the last expression of a policy that was evaluated.
type lastPlace struct{ at *ast.Location }

func (*lastPlace) Enabled() bool { return true }

func (*lastPlace) Config() topdown.TraceConfig { return topdown.TraceConfig{} }

func (p *lastPlace) TraceEvent(event topdown.Event) {
	if event.Op == topdown.EvalOp && event.Location != nil && event.Location.File != "" {
		p.at = event.Location
	}
}
