package run

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/digest"
	"github.com/klint-dev/klint/analyzer/internal/load"
	"github.com/klint-dev/klint/analyzer/internal/policy"
	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Session checks the same paths again and again, with other buffers. Neither it nor its results are safe for concurrent use.
//
// It loads the whole input once, as its base. A later check reads only what differs from that base, as the second tree of a
// change does. No check builds on the one before, so each can be dropped whole and memory does not grow.
type Session struct {
	// lifetime ends all work. The context of a check ends only the work that a later edit makes useless.
	lifetime     context.Context
	options      Options
	base, latest *Result
	// watches hold what the base and the latest check have read, even if those failed.
	watches [2]*tree.Watch
}

// Result is one check of a session.
type Result struct {
	*Model
	rules  *Rules
	judged verdict
}

// NewSession reads nothing yet. The options have no change and no standard input. The caller closes the session.
func NewSession(ctx context.Context, options Options) *Session {
	return &Session{lifetime: ctx, options: options, watches: [2]*tree.Watch{{}, {}}}
}

// Close publishes what the session has put into the cache.
func (s *Session) Close() {
	if s.base != nil {
		s.base.results.close()
	}
	s.base = nil
}

// Outdated reports whether a file that was read has changed on the disk.
func (s *Session) Outdated() bool { return s.watches[0].Changed() || s.watches[1].Changed() }

// mostEdits is the number of edited files past which a new base costs less than to read them in every check.
const mostEdits = 8

// Check judges the paths with the buffers in place of their files. It keeps the map, which must not change.
func (s *Session) Check(ctx context.Context, buffers tree.Buffers) (*Result, error) {
	if s.base == nil || s.Outdated() || len(s.edited(buffers)) > mostEdits {
		return s.newBase(buffers)
	}
	options := s.options
	options.Cache = ""
	s.watches[1] = &tree.Watch{}
	setup, err := s.prepare(options, buffers, s.watches[1])
	if err != nil {
		return nil, err
	}
	if !setup.Settings.SameConfiguration(s.base.Request.Settings) {
		return s.newBase(buffers)
	}
	setup.results.trees.Inherit(&s.base.results.trees, func(*value.Node, digest.Sum) bool { return true })
	return s.judge(ctx, setup, func(request load.Request) (*load.Input, error) {
		return s.base.ReadOther(ctx, request, s.edited(buffers))
	})
}

func (s *Session) newBase(buffers tree.Buffers) (*Result, error) {
	s.watches = [2]*tree.Watch{{}, {}}
	setup, err := s.prepare(s.options, buffers, s.watches[0])
	s.Close()
	if err != nil {
		return nil, err
	}
	s.base, err = s.judge(s.lifetime, setup, func(request load.Request) (*load.Input, error) {
		return load.Read(s.lifetime, request)
	})
	if err != nil {
		setup.results.close()
	}
	return s.base, err
}

// edited lists the names whose buffer is not that of the base.
func (s *Session) edited(buffers tree.Buffers) (names []string) {
	earlier := s.base.Workspace.Buffers
	for _, side := range []tree.Buffers{buffers, earlier} {
		for file := range side {
			before, was := earlier[file]
			after, is := buffers[file]
			if name, err := filepath.Rel(s.base.Workspace.Base, file); err == nil && (was != is || before != after) {
				names = append(names, filepath.ToSlash(name))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *Session) prepare(options Options, buffers tree.Buffers, watch *tree.Watch) (*Setup, error) {
	options.Buffers = buffers
	located, err := locate(options)
	if err != nil {
		return nil, err
	}
	located.Workspace.Watch = watch
	located.results.inMemory = true
	for _, earlier := range []*Result{s.base, s.latest} {
		if earlier != nil {
			located.results.earlier = append(located.results.earlier, earlier.results)
		}
	}
	return located.forTree(located.Workspace.Tree())
}

func (s *Session) judge(ctx context.Context, setup *Setup, read func(load.Request) (*load.Input, error)) (*Result, error) {
	// A chain of results would keep every earlier one alive.
	defer func() { setup.results.earlier = nil }()
	var compiled *policy.Engine
	if s.latest != nil {
		compiled = s.latest.rules.policies
	}
	policies, err := policy.Reload(ctx, setup.Settings, compiled)
	if err != nil {
		return nil, err
	}
	rules, err := newRules(setup.Settings, policies)
	if err != nil {
		return nil, err
	}
	request := setup.request(s.options)
	request.ForChange = true
	input, err := read(request)
	if err != nil {
		return nil, err
	}
	// References are also resolved after the check, when an editor asks for them.
	model := setup.newModel(s.lifetime, input, request)
	judged, err := rules.check(ctx, model)
	if err != nil {
		return nil, err
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	s.latest = &Result{model, rules, judged}
	return s.latest, nil
}

// Report has the findings of the named paths.
func (r *Result) Report() *report.Report { return r.report(r.judged, r.rules) }

// AllFindings also has those beyond the named paths, which an edit may cause just as well.
func (r *Result) AllFindings() []report.Finding {
	judged := r.judged
	judged.findings = slices.Clone(judged.findings)
	for i := range judged.findings {
		judged.findings[i].InNamedUnit = true
	}
	return r.report(judged, r.rules).Findings
}

// nameOf is the name in the tree of an absolute path.
func (m *Model) nameOf(file string) string {
	name, _ := filepath.Rel(m.Workspace.Base, file)
	return filepath.ToSlash(name)
}

// TextOf returns the decoded text of a file as it was checked, by its absolute path.
func (m *Model) TextOf(file string) string { return m.Text(m.nameOf(file)) }

// ShownOf returns what reports call a file, by its absolute path.
func (m *Model) ShownOf(file string) string { return m.Workspace.Shown(m.nameOf(file)) }
