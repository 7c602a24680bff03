package lsp

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/run"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// root is one repository, with its last check.
type root struct {
	session *run.Session
	// paths are the root itself, or the open files of a folder that is no project.
	paths []string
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
		_ = s.survive(func() error {
			s.refresh()
			return nil
		})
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
		for _, r := range s.roots {
			s.check(ctx, r, open.buffersIn(r.paths))
		}
		if ctx.Err() == nil {
			s.publish(open)
			break
		}
	}
	return open
}

func (s *server) openRoots(wanted map[string][]string) {
	for folder, r := range s.roots {
		if !slices.Equal(r.paths, wanted[folder]) {
			r.session.Close()
			delete(s.roots, folder)
		}
	}
	for folder, paths := range wanted {
		if s.roots[folder] == nil {
			options := s.options
			options.Paths = paths
			s.roots[folder] = &root{session: run.NewSession(s.lifetime, options), paths: paths}
		}
	}
}

// rootFor returns the root that speaks for a file, or nil. Of two that hold it, that is the inner one.
func (s *server) rootFor(path string) *root {
	for _, folder := range slices.Backward(slices.Sorted(maps.Keys(s.roots))) {
		if isWithin(path, folder) {
			return s.roots[folder]
		}
	}
	return nil
}

func (s *server) check(ctx context.Context, r *root, buffers tree.Buffers) {
	if r.buffers != nil && maps.Equal(r.buffers, buffers) && !r.session.Outdated() {
		return
	}
	next := root{session: r.session, paths: r.paths, buffers: buffers}
	next.problem = s.survive(func() error {
		result, err := r.session.Check(ctx, buffers)
		if err == nil {
			next.findings = withValues(result.Report().Findings, buffers)
			next.result = result
		}
		return err
	})
	hasCrashed := errors.Is(next.problem, errCrashed)
	switch {
	case hasCrashed:
		// What the session holds may be half made. It starts afresh with its next check.
		r.session.Close()
		if !errors.Is(r.problem, errCrashed) {
			s.tell(errCrashed.Error())
		}
	case next.problem != nil && ctx.Err() != nil:
		r.buffers = nil
		return
	case next.problem != nil && r.problem == nil && !next.showsProblem():
		// One message is enough while the user is mending the configuration. The diagnostics show each state of it.
		s.tell("klint checks nothing until this is mended: " + source.Printable(next.problem.Error()))
	}
	*r = next
}

// withValues repeats each finding of a chart's template at the value that causes it, if that file is open.
func withValues(findings []report.Finding, open tree.Buffers) []report.Finding {
	var repeats []report.Finding
	for _, found := range findings {
		at := found.Value
		if _, isOpen := open[at.AbsoluteFile]; !isOpen {
			continue
		}
		found.Related = []report.Related{{
			Message: "the template uses it here", AbsoluteFile: found.AbsoluteFile, Line: found.Line, Column: found.Column,
		}}
		found.AbsoluteFile = at.AbsoluteFile
		found.Line, found.EndLine = at.Line, at.Line
		found.Column, found.EndColumn = at.Column, at.EndColumn
		repeats = append(repeats, found)
	}
	return append(findings, repeats...)
}
