package lsp

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/run"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// root is one repository, with its last check.
type root struct {
	session *run.Session
	// buffers are those of the last check that ended, and nil before the first.
	buffers tree.Buffers
	// result is nil if that check failed, and problem then says why.
	result   *run.Result
	findings []report.Finding
	problem  error
}

// follow checks after each notification, and whenever a file has changed on the disk. It returns when the server ends.
func (s *server) follow() {
	// Not every editor tells of changes on the disk, so the server looks by itself, once it has been started.
	var look <-chan time.Time
	for s.lifetime.Err() == nil {
		select {
		case <-s.lifetime.Done():
		case <-s.editor.woken:
		case <-look:
		}
		s.working.Lock()
		s.refresh()
		s.working.Unlock()
		look = time.After(time.Second)
	}
	s.working.Lock()
	defer s.working.Unlock()
	for _, r := range s.roots {
		r.session.Close()
	}
}

// refresh brings the results and the diagnostics up to date. It starts again whenever an edit overtakes it.
func (s *server) refresh() (open snapshot) {
	for s.lifetime.Err() == nil {
		var ctx context.Context
		ctx, open = s.editor.take(s.lifetime)
		s.openRoots(open.roots())
		for folder, r := range s.roots {
			s.check(ctx, r, open.buffersIn(folder))
		}
		if ctx.Err() == nil {
			s.publish(open)
			break
		}
	}
	return open
}

func (s *server) openRoots(folders []string) {
	for folder, r := range s.roots {
		if !slices.Contains(folders, folder) {
			r.session.Close()
			delete(s.roots, folder)
		}
	}
	for _, folder := range folders {
		if s.roots[folder] == nil {
			options := s.options
			options.Paths = []string{folder}
			s.roots[folder] = &root{session: run.NewSession(s.lifetime, options)}
		}
	}
}

func (s *server) check(ctx context.Context, r *root, buffers tree.Buffers) {
	if r.buffers != nil && maps.Equal(r.buffers, buffers) && !r.session.Outdated() {
		return
	}
	result, err := r.session.Check(ctx, buffers)
	if err != nil && ctx.Err() != nil {
		r.buffers = nil
		return
	}
	// One message is enough while the user is mending the configuration. The diagnostics show each state of it.
	if err != nil && r.problem == nil {
		s.tell("klint checks nothing until this is mended: " + source.Printable(err.Error()))
	}
	*r = root{session: r.session, buffers: buffers, result: result, problem: err}
	if err == nil {
		r.findings = result.Report().Findings
	}
}

// view is a file with the result that covers it.
type view struct {
	*root
	open snapshot
	path string
	*texts
}

// answer works out a request's result from the newest check. It gives none for a file that has no check.
func answer[Result any](s *server, uri string, compute func(view) Result) (result Result) {
	given, isFile := pathOf(uri)
	if !isFile {
		return result
	}
	path := discover.RealPath(given)
	s.working.Lock()
	defer s.working.Unlock()
	open := s.refresh()
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(s.roots))) {
		if r := s.roots[folder]; isWithin(path, folder) && r.result != nil {
			return compute(view{r, open, path, newTexts(r.result)})
		}
	}
	return result
}
