package render

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klint-dev/klint/analyzer/internal/load/render/child"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// maxChildren keeps the memory of a run in bounds on a machine with many processors.
const maxChildren = 8

// patience is how long jobs wait in all, before further children are started.
const patience = 40 * time.Millisecond

// Pool renders in children of this program, which it starts when they are first needed and stops
// when they pass a limit. The program must call Serve at once if IsWorker.
type Pool struct {
	timeout time.Duration
	memory  int64
	// turns bounds the children, and idle holds those that wait for a job.
	turns  chan struct{}
	idle   chan *worker
	warm   sync.Once
	waited atomic.Int64
}

// NewPool has the limits that docs/repositories.md states.
func NewPool() *Pool {
	size := min(runtime.GOMAXPROCS(0), maxChildren)
	p := &Pool{timeout: time.Minute, memory: 2 << 30, turns: make(chan struct{}, size), idle: make(chan *worker, size+1)}
	if prestarted := child.Prestarted.Swap(nil); prestarted != nil {
		p.warm.Do(func() { p.idle <- newWorker(prestarted) })
	}
	return p
}

// Warm starts the first child, so that it is ready by the time that there is a job.
func (p *Pool) Warm() {
	p.warm.Do(func() {
		if taken, err := startWorker(); err == nil {
			p.idle <- taken
		}
	})
}

// Render is a Renderer.
func (p *Pool) Render(ctx context.Context, job *Job) Result {
	select {
	case p.turns <- struct{}{}:
		defer func() { <-p.turns }()
	case <-ctx.Done():
		return aborted("was interrupted")
	}
	taken, err := p.take()
	if err != nil {
		// Where no process can be started, a check without limits is better than none.
		return InProcess(ctx, job)
	}
	limited, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	cancelKill := context.AfterFunc(limited, taken.Kill)
	result, err := taken.run(request{job, p.memory})
	if isAlive := cancelKill(); isAlive && err == nil {
		p.idle <- taken
		return result
	}
	taken.Stop()
	switch {
	case err == nil:
		return result
	case errors.Is(limited.Err(), context.DeadlineExceeded):
		return aborted(fmt.Sprintf("takes more than %g s to render", p.timeout.Seconds()))
	case taken.Command.ProcessState.ExitCode() == exitOutOfMemory || strings.Contains(string(taken.Complaint), "out of memory"):
		return aborted("needs more than " + source.Size(p.memory) + " of memory to render")
	case strings.Contains(string(taken.Complaint), "stack overflow"):
		return aborted("nests without end")
	}
	return aborted("crashes its renderer")
}

// take waits for a busy child at first, since starting another takes as long as many small jobs.
func (p *Pool) take() (*worker, error) {
	p.Warm()
	select {
	case taken := <-p.idle:
		return taken, nil
	default:
	}
	start := time.Now()
	select {
	case taken := <-p.idle:
		p.waited.Add(int64(time.Since(start)))
		return taken, nil
	case <-time.After(patience - time.Duration(p.waited.Load())):
		p.waited.Add(int64(patience))
		return startWorker()
	}
}

// Close stops the children that have no job. The others stop when their job's context ends.
func (p *Pool) Close() {
	for {
		select {
		case taken := <-p.idle:
			taken.Stop()
		default:
			return
		}
	}
}
