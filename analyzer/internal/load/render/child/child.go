// Package child starts this program again, as a renderer. It imports little, so that it can be
// used before the other packages have started.
package child

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
)

// Variable is set in a child's environment, to its Role.
const Variable = "KLINT_RENDER_WORKER"

// Role tells a child what to prepare for.
type Role string

// The roles. Either child takes any job.
const (
	ForAny      Role = "any"
	ForOverlays Role = "overlays"
)

// Process is a running child.
type Process struct {
	Command   *exec.Cmd
	Input     io.WriteCloser
	Output    io.Reader
	Complaint lastWords
}

// Prestarted holds a child that was started before anyone asked for it.
var Prestarted atomic.Pointer[Process]

// StopPrestarted ends the prestarted child if nobody took it. Left alone, it would end only once it had started up.
func StopPrestarted() {
	if prestarted := Prestarted.Swap(nil); prestarted != nil {
		prestarted.Stop()
	}
}

// Start does not wait for the child to be ready.
func Start(role Role) (*Process, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	p := &Process{Command: exec.Command(program)}
	p.Command.Args = os.Args[:1]
	// With no PATH, Kustomize could not find git even if it were given a repository.
	p.Command.Env = append(os.Environ(), Variable+"="+string(role), "PATH=", "TZ=UTC")
	p.Command.Stderr = &p.Complaint
	if p.Input, err = p.Command.StdinPipe(); err != nil {
		return nil, err
	}
	if p.Output, err = p.Command.StdoutPipe(); err != nil {
		return nil, err
	}
	return p, p.Command.Start()
}

// Kill does not wait for the child to end.
func (p *Process) Kill() { _ = p.Command.Process.Kill() }

// Stop ends the child.
func (p *Process) Stop() {
	p.Kill()
	_ = p.Command.Wait()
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
