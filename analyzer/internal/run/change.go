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
	request.Tree, request.Focus = change.After, change.Files
	later, found := &Model{Input: &load.Input{}, Request: request, Workspace: s.Workspace}, verdict{}
	if len(change.Files) > 0 {
		if later, found, err = s.compare(ctx, request, change, rules); err != nil {
			return nil, err
		}
	}
	result = later.report(found, rules)
	result.Summary.Change = true
	for i := range result.Findings {
		// The report outlives the repository.
		excerpt, quoted := result.Findings[i].Excerpt()
		result.Findings[i].Excerpt = func() (source.Excerpt, bool) { return excerpt, quoted }
	}
	return result, nil
}

func (s *Setup) compare(ctx context.Context, request load.Request, change *tree.Change, rules *Rules) (*Model, verdict, error) {
	before := request
	before.Tree, before.Paths = change.Before, withFormerNames(request.Paths, change)
	earlier, err := s.build(ctx, before, nil)
	if err != nil {
		return nil, verdict{}, err
	}
	after := request
	if slices.ContainsFunc(request.Paths, func(name string) bool { return !exists(name, change.After) }) {
		// A path that is gone leads to no unit, so those that held it stand in.
		after.Paths = slices.Clone(request.Paths)
		for _, unit := range earlier.Checked {
			after.Paths = append(after.Paths, unit.Dir)
		}
	}
	later, err := s.build(ctx, after, func(input *load.Input) { markDeleted(input, earlier, change) })
	if err != nil {
		return nil, verdict{}, err
	}
	later.Request = request
	found, err := rules.check(ctx, later)
	if err != nil {
		return nil, verdict{}, err
	}
	all := len(found.findings)
	for ; change != nil && len(found.findings) > 0; change = change.Merged {
		// A change can bring in files, such as a base, whose old faults the first focus did not reach.
		if unseen := earlier.unchecked(found.findings, change); len(unseen) > 0 || before.Tree != change.Before {
			before.Tree, before.Focus = change.Before, slices.Sorted(slices.Values(slices.Concat(change.Files, unseen)))
			if earlier, err = s.build(ctx, before, nil); err != nil {
				return nil, verdict{}, err
			}
		}
		old, err := rules.check(ctx, earlier)
		if err != nil {
			return nil, verdict{}, err
		}
		found.findings = filter.New(found.findings, old.findings, change)
	}
	found.old = all - len(found.findings)
	return later, found, nil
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
	return all
}

// unchecked lists the files of findings that the change left alone, and that no checked unit was read from.
func (m *Model) unchecked(findings []finding.Finding, change *tree.Change) (files []string) {
	seen := map[string]bool{}
	for _, unit := range m.Checked {
		for _, file := range unit.Files {
			seen[file] = true
		}
	}
	for _, found := range findings {
		file := found.At.File()
		if _, changed := slices.BinarySearch(change.Files, file); !changed && !seen[file] {
			seen[file], files = true, append(files, file)
		}
	}
	return files
}
