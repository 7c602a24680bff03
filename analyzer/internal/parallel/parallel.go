// Package parallel spreads independent work over the processors.
package parallel

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// maxWorkers also bounds the number of files that are open at once.
const maxWorkers = 16

// Map calls work on each item and returns the results in the items' order. Once ctx is done it
// starts no more work and returns the context's error. If work panics, Map panics in the caller's goroutine,
// where it can be recovered.
func Map[In, Out any](ctx context.Context, items []In, work func(In) Out) ([]Out, error) {
	results := make([]Out, len(items))
	var next atomic.Int64
	var failure atomic.Pointer[Panic]
	drain := func() {
		defer func() {
			if cause := recover(); cause != nil {
				next.Store(int64(len(items)))
				failure.CompareAndSwap(nil, Recovered(cause))
			}
		}()
		for i := int(next.Add(1)) - 1; i < len(items) && ctx.Err() == nil; i = int(next.Add(1)) - 1 {
			results[i] = work(items[i])
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), maxWorkers, len(items)) - 1 {
		workers.Go(drain)
	}
	drain()
	workers.Wait()
	if first := failure.Load(); first != nil {
		panic(first)
	}
	return results, ctx.Err()
}

// Do runs tasks as Map does, and returns the first of their errors.
func Do(ctx context.Context, tasks ...func() error) error {
	failures, err := Map(ctx, tasks, func(task func() error) error { return task() })
	return cmp.Or(append(failures, err)...)
}
