package cli

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/term"

	"github.com/klint-dev/klint/analyzer/internal/load"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
)

// host gives a run its renderer and its progress line. The caller calls stop when the run is over.
func host() (h load.Host, stop func()) {
	pool := render.NewPool()
	count, stopProgress := showProgress("Rendered %d of %d overlays and charts")
	return load.Host{Render: pool.Render, Warm: pool.Warm, Progress: count}, func() {
		stopProgress()
		pool.Close()
	}
}

// showProgress does nothing unless standard error is a terminal. The format takes what has ended and what has started.
func showProgress(format string) (count func(started, ended int), stop func()) {
	if os.Getenv("TERM") == "dumb" || !term.IsTerminal(int(os.Stderr.Fd())) {
		return func(int, int) {}, func() {}
	}
	line := &progressLine{format: format, over: make(chan struct{}), cleared: make(chan struct{})}
	go line.show(os.Stderr, time.Second)
	return line.count, func() {
		close(line.over)
		<-line.cleared
	}
}

// progressLine counts work on one line of a terminal.
type progressLine struct {
	format         string
	started, ended atomic.Int64
	over, cleared  chan struct{}
}

func (p *progressLine) count(started, ended int) {
	p.started.Add(int64(started))
	p.ended.Add(int64(ended))
}

// show stays silent for a run that is over within the delay, and leaves the line empty.
func (p *progressLine) show(out io.Writer, delay time.Duration) {
	defer close(p.cleared)
	widest := 0
	for ; ; delay = 100 * time.Millisecond {
		select {
		case <-p.over:
			if widest > 0 {
				fmt.Fprint(out, "\r"+strings.Repeat(" ", widest)+"\r")
			}
			return
		case <-time.After(delay):
		}
		if started := p.started.Load(); started > 0 {
			text := fmt.Sprintf(p.format, p.ended.Load(), started)
			widest = max(widest, len(text))
			fmt.Fprint(out, "\r"+text)
		}
	}
}
