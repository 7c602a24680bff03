package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/filter"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/load"
	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Change chooses two trees to compare. The zero Change checks all that is on the disk.
type Change struct {
	Staged bool
	// Since is a revision, and Until another, or empty for the working tree.
	Since, Until string
}

func (c Change) in(repository *tree.Repository) (*tree.Change, error) {
	switch {
	case c.Staged && c.Since != "":
		return nil, errors.New("--since and --staged exclude each other")
	case c.Staged:
		return repository.Staged()
	case c.Until != "":
		return repository.Between(c.Since, c.Until)
	}
	return repository.Since(c.Since)
}

// checkChange reports what a change breaks, in any file.
func (s *Setup) checkChange(ctx context.Context, options Options, rules *Rules) (result *report.Report, err error) {
	if slices.Contains(options.Paths, standardInputPath) || len(s.Workspace.Pipes) > 0 {
		return nil, errors.New("a change is read from git, so --since and --staged take no standard input or pipe")
	}
	repository, err := tree.OpenRepository(ctx, tree.NewDisk(s.Workspace.Base, s.Workspace.Roots...))
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(repository.Close(), err) }()
	change, err := options.Change.in(repository)
	if err != nil {
		return nil, err
	}
	for _, name := range s.Workspace.Paths {
		if !exists(name, s.Workspace.Tree(), change.After, change.Before) {
			return nil, fmt.Errorf("cannot read %q: it exists neither before the change nor after it", s.Workspace.Shown(name))
		}
	}
	request := s.request(options)
	request.Tree = change.After
	later, found := &Model{Input: &load.Input{}, Request: request, Workspace: s.Workspace}, verdict{}
	if len(change.Files) > 0 {
		if later, found, err = s.compare(ctx, request, change, rules); err != nil {
			return nil, err
		}
	}
	unseen, err := s.outsideChange(repository, change)
	if err != nil {
		return nil, err
	}
	later.Skipped = append(later.Skipped, unseen...)
	result = later.report(found, rules)
	result.Summary.Change = true
	for i := range result.Findings {
		// The report outlives the repository.
		excerpt, quoted := result.Findings[i].Excerpt()
		result.Findings[i].Excerpt = func() (source.Excerpt, bool) { return excerpt, quoted }
	}
	return result, nil
}

// outsideChange lists the named files that git knows nothing of, such as an ignored plan, which would else pass in silence.
func (s *Setup) outsideChange(repository *tree.Repository, change *tree.Change) (skipped []finding.Skip, err error) {
	untracked, err := repository.Untracked(slices.DeleteFunc(slices.Clone(s.Workspace.Paths), func(name string) bool {
		info, err := s.Workspace.Tree().Stat(name)
		return err != nil || info.IsDir() || slices.Contains(change.Files, name)
	}))
	for _, name := range untracked {
		skipped = append(skipped, finding.Skip{File: name, Reason: "git does not track it, so it is part of no change; check it without --since or --staged", Loud: true})
	}
	return skipped, err
}

func (s *Setup) compare(ctx context.Context, request load.Request, change *tree.Change, rules *Rules) (*Model, verdict, error) {
	before := request
	before.Tree, before.Paths = change.Before, withFormerNames(request.Paths, change)
	sides, err := load.ReadSides(ctx, before, request, change.Files)
	if err != nil {
		return nil, verdict{}, err
	}
	if err := rules.checkReached(ctx, sides); err != nil {
		return nil, verdict{}, err
	}
	former, err := graph.Build(ctx, sides.Before.Units, sides.Before.Checked, s.Settings)
	if err != nil {
		return nil, verdict{}, err
	}
	markDeleted(sides.After, &Model{Input: sides.Before, Graph: former}, change)
	later, err := s.resolve(ctx, request, sides.After)
	if err != nil {
		return nil, verdict{}, err
	}
	found, err := rules.check(ctx, later)
	all := len(found.findings)
	for ; err == nil && change != nil && len(found.findings) > 0; change = change.Merged {
		before.Tree = change.Before
		found.findings, err = s.dropOld(ctx, found.findings, sides, before, change, rules)
	}
	found.old = all - len(found.findings)
	return later, found, err
}

// dropOld leaves the findings that an earlier tree lacks.
func (s *Setup) dropOld(ctx context.Context, findings []finding.Finding, sides *load.Sides, before load.Request, change *tree.Change, rules *Rules) ([]finding.Finding, error) {
	atFault := map[string]bool{}
	for _, found := range findings {
		atFault[found.At.File()] = true
	}
	input, err := sides.Earlier(ctx, before, change.Files, atFault)
	if err != nil {
		return nil, err
	}
	earlier, err := s.resolve(ctx, before, input)
	if err != nil {
		return nil, err
	}
	old, err := rules.check(ctx, earlier)
	return filter.New(findings, old.findings, change), err
}

func exists(name string, trees ...tree.Tree) bool {
	return slices.ContainsFunc(trees, func(files tree.Tree) bool {
		_, err := files.Stat(name)
		return err == nil
	})
}

// withFormerNames adds the files that the change moved into the paths, since their faults are old too.
func withFormerNames(paths []string, change *tree.Change) []string {
	all := slices.Clone(paths)
	for former, later := range change.Renamed {
		if discover.Covers(paths, later) && !discover.Covers(paths, former) && change.Removed[former] {
			all = append(all, former)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
