package render

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/klint-dev/klint/analyzer/internal/source"
)

// maxChildren keeps the memory of a run in bounds on a machine with many processors.
const maxChildren = 8

// Pool renders in children of this program, which it starts when they are first needed and stops
// when they pass a limit. The program must call Serve at once if IsWorker.
type Pool struct {
	timeout time.Duration
	memory  int64
	// turns bounds the children, and idle holds those that wait for a job.
	turns chan struct{}
	idle  chan *child
	warm  sync.Once
}

// NewPool has the limits that docs/repositories.md states.
func NewPool() *Pool {
	size := min(runtime.GOMAXPROCS(0), maxChildren)
	return &Pool{timeout: time.Minute, memory: 2 << 30, turns: make(chan struct{}, size), idle: make(chan *child, size+1)}
}

// Warm starts the first child, so that it is ready by the time that there is a job.
func (p *Pool) Warm() {
	p.warm.Do(func() {
		if worker, err := startChild(); err == nil {
			p.idle <- worker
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
	worker, err := p.take()
	if err != nil {
		// Where no process can be started, a check without limits is better than none.
		return InProcess(ctx, job)
	}
	limited, cancel := context.WithTimeout(ctx, p.timeout)
	defer cancel()
	spare := context.AfterFunc(limited, worker.kill)
	result, err := worker.run(request{job, p.memory})
	if spared := spare(); spared && err == nil {
		p.idle <- worker
		return result
	}
	worker.stop()
	switch {
	case err == nil:
		return result
	case errors.Is(limited.Err(), context.DeadlineExceeded):
		return aborted(fmt.Sprintf("takes more than %g s to render", p.timeout.Seconds()))
	case worker.command.ProcessState.ExitCode() == exitOutOfMemory || strings.Contains(string(worker.complaint), "out of memory"):
		return aborted("needs more than " + source.Size(p.memory) + " of memory to render")
	case strings.Contains(string(worker.complaint), "stack overflow"):
		return aborted("nests without end")
	}
	return aborted("crashes its renderer")
}

func (p *Pool) take() (*child, error) {
	select {
	case worker := <-p.idle:
		return worker, nil
	default:
		return startChild()
	}
}

// Close stops the children that have no job. The others stop when their job's context ends.
func (p *Pool) Close() {
	for {
		select {
		case worker := <-p.idle:
			worker.stop()
		default:
			return
		}
	}
}

type child struct {
	command   *exec.Cmd
	input     io.WriteCloser
	encoder   *gob.Encoder
	decoder   *gob.Decoder
	complaint lastWords
}

func startChild() (*child, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	worker := &child{command: exec.Command(program)}
	worker.command.Args = os.Args[:1]
	// With no PATH, Kustomize could not find git even if it were given a repository.
	worker.command.Env = append(os.Environ(), workerVariable+"=1", "PATH=", "TZ=UTC")
	worker.command.Stderr = &worker.complaint
	var output io.Reader
	if worker.input, err = worker.command.StdinPipe(); err != nil {
		return nil, err
	}
	if output, err = worker.command.StdoutPipe(); err != nil {
		return nil, err
	}
	worker.encoder, worker.decoder = gob.NewEncoder(worker.input), gob.NewDecoder(output)
	return worker, worker.command.Start()
}

func (c *child) run(next request) (result Result, err error) {
	if err := c.encoder.Encode(next); err != nil {
		return result, err
	}
	err = c.decoder.Decode(&result)
	return result, err
}

func (c *child) kill() { _ = c.command.Process.Kill() }

func (c *child) stop() {
	c.kill()
	_ = c.command.Wait()
}

// lastWords keeps the runtime's reason for a crash, and drops the tools' warnings.
type lastWords []byte

func (w *lastWords) Write(text []byte) (int, error) {
	const longest = 4096
	if len(*w) > 0 && len(*w) < longest || len(*w) == 0 && strings.Contains(string(text), "fatal error: ") {
		*w = append(*w, text...)
	}
	return len(text), nil
}
