package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/change"
	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load"
	"github.com/klint-dev/klint/analyzer/internal/policy"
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

const unfetchedSubmodule = "the change moves this submodule from or to a commit that this clone lacks, " +
	"so that side was taken as empty; run `git submodule update --init`, and `git fetch --unshallow` inside it"

// checkChange reports what a change breaks, in any file.
func checkChange(ctx context.Context, options Options) (result *report.Report, err error) {
	s, err := locate(options)
	if err != nil {
		return nil, err
	}
	defer s.results.close()
	if slices.Contains(options.Paths, standardInputPath) || len(s.Workspace.Pipes) > 0 {
		return nil, errors.New("a change is read from git, so --since and --staged take no standard input or pipe")
	}
	repository, err := tree.OpenRepository(ctx, s.Workspace.Tree())
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(repository.Close(), err) }()
	edits, err := options.Change.in(repository)
	if err != nil {
		return nil, err
	}
	for _, name := range s.Workspace.Paths {
		if !exists(name, s.Workspace.Tree(), edits.After, edits.Before) {
			return nil, fmt.Errorf("cannot read %q: it exists neither before the change nor after it", s.Workspace.Shown(name))
		}
	}
	if s, err = s.forTree(edits.After); err != nil {
		return nil, err
	}
	rules, err := s.loadRules(ctx)
	if err != nil {
		return nil, err
	}
	request := s.request(options)
	request.Tree = edits.After
	later := &Model{Input: &load.Input{}, Request: request, Workspace: s.Workspace}
	var judged verdict
	if len(edits.Files) > 0 {
		if later, judged, err = s.compare(ctx, request, edits, rules); err != nil {
			return nil, err
		}
	}
	untracked, err := s.outsideChange(repository, edits)
	if err != nil {
		return nil, err
	}
	later.Skipped = append(later.Skipped, untracked...)
	for _, submodule := range edits.Unfetched {
		later.Skipped = append(later.Skipped, finding.Skip{File: submodule, Loud: true, Reason: unfetchedSubmodule})
	}
	result = later.report(judged, rules)
	result.Summary.Change = true
	result.Summary.Unchanged = len(edits.Files) == 0
	for i := range result.Findings {
		// The report outlives the repository.
		excerpt, quoted := result.Findings[i].Excerpt()
		result.Findings[i].Excerpt = func() (source.Excerpt, bool) { return excerpt, quoted }
	}
	return result, nil
}

// outsideChange lists the named files that git knows nothing of, such as an ignored plan, which would else pass in silence.
func (s *Setup) outsideChange(repository *tree.Repository, edits *tree.Change) (skipped []finding.Skip, err error) {
	untracked, err := repository.Untracked(slices.DeleteFunc(slices.Clone(s.Workspace.Paths), func(name string) bool {
		info, err := s.Workspace.Tree().Stat(name)
		return err != nil || info.IsDir() || slices.Contains(edits.Files, name)
	}))
	for _, name := range untracked {
		const reason = "git does not track it, so it is part of no change; check it without --since or --staged"
		skipped = append(skipped, finding.Skip{File: name, Reason: reason, Loud: true})
	}
	return skipped, err
}

// compare makes a full run on each tree, and marks the later findings that an earlier tree has too.
func (s *Setup) compare(ctx context.Context, request load.Request, edits *tree.Change, rules *Rules) (*Model, verdict, error) {
	request.ForChange = true
	request.Host = request.Host.Remembering()
	input, err := load.Read(ctx, request)
	if err != nil {
		return nil, verdict{}, err
	}
	if input.Refusal != nil {
		return nil, verdict{}, input.Refusal
	}
	later := s.newModel(ctx, input, request)
	earlier, before, err := s.judgeEarlier(ctx, later, edits, rules)
	if err != nil {
		return nil, verdict{}, err
	}
	sides := []side{{earlier, edits}}
	verdicts := []verdict{before}
	for merged := edits.Merged; merged != nil; merged = merged.Merged {
		branch, theirs, err := s.judgeEarlier(ctx, later, merged, rules)
		if err != nil {
			return nil, verdict{}, err
		}
		sides = append(sides, side{branch, merged})
		verdicts = append(verdicts, theirs)
	}
	later.edits = edits
	later.earlier = change.BuildsByName(earlier.Units)
	later.earlierUnits = earlier.Units
	// Nothing has looked at the later units yet, so this is the last step of their loading.
	change.MarkDeleted(later.Units, earlier.Units, earlier.Graph, edits)
	updates, err := s.updatesOf(ctx, rules, sides, later)
	if err != nil {
		return nil, verdict{}, err
	}
	later.updates = placeUpdates(updates, edits)
	judged, err := rules.check(ctx, later)
	if err != nil {
		return nil, verdict{}, err
	}
	judged.old = make([]bool, len(judged.findings))
	for nth, from := range sides {
		for i, isOld := range change.Old(judged.findings, verdicts[nth].findings, from.edits, later.Units) {
			judged.old[i] = judged.old[i] || isOld
		}
	}
	rules.raiseUnproven(judged, edits)
	return later, judged, nil
}

// judgeEarlier makes a full run on the tree from which the edits lead to the later one, by that tree's own
// configuration. If that is broken, the later one stands in, so that a commit can mend it.
func (s *Setup) judgeEarlier(ctx context.Context, later *Model, edits *tree.Change, rules *Rules) (*Model, verdict, error) {
	if own, err := s.rulesOf(ctx, edits.Before, rules); err == nil {
		if earlier, judged, err := s.judgeEarlierBy(ctx, later, edits, own); err == nil {
			return earlier, judged, nil
		}
	}
	return s.judgeEarlierBy(ctx, later, edits, rules)
}

// rulesOf loads the rules of another tree, and shares the compiled policies where they are the same.
func (s *Setup) rulesOf(ctx context.Context, files tree.Tree, later *Rules) (*Rules, error) {
	other, err := s.forTree(files)
	if err != nil {
		return nil, err
	}
	policies, err := policy.Reload(ctx, other.Settings, later.policies)
	if err != nil {
		return nil, err
	}
	return newRules(other.Settings, policies)
}

func (s *Setup) judgeEarlierBy(ctx context.Context, later *Model, edits *tree.Change, rules *Rules) (*Model, verdict, error) {
	request := later.Request
	request.Tree = edits.Before
	request.Paths = withFormerNames(request.Paths, edits)
	request.Settings = rules.settings
	var input *load.Input
	var err error
	if request.Settings.SameConfiguration(later.Request.Settings) {
		input, err = later.ReadOther(ctx, request, edits.Files)
	} else {
		// What was read of the later tree depends on its settings, such as the default namespace.
		input, err = load.Read(ctx, request)
	}
	if err != nil {
		return nil, verdict{}, err
	}
	earlier := s.newModel(ctx, input, request)
	// The first of the earlier trees is the one that the change starts from.
	if later.unchangedCharts == nil {
		later.unchangedCharts = unchangedCharts(earlier, later, edits.Files)
	}
	earlier.unchangedCharts = later.unchangedCharts
	judged, err := rules.check(ctx, earlier)
	return earlier, judged, err
}

func exists(name string, trees ...tree.Tree) bool {
	return slices.ContainsFunc(trees, func(files tree.Tree) bool {
		_, err := files.Stat(name)
		return err == nil
	})
}

// withFormerNames adds the files that the change moved into the paths, since their faults are old too.
func withFormerNames(paths []string, edits *tree.Change) []string {
	all := slices.Clone(paths)
	for former, later := range edits.Renamed {
		if discover.Covers(paths, later) && !discover.Covers(paths, former) && edits.Removed[former] {
			all = append(all, former)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
