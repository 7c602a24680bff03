package run

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/load"
	"github.com/klint-dev/klint/analyzer/internal/remote"
	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Wanted loads the input with what has been fetched so far, and returns the remote sources that a check would read.
func Wanted(ctx context.Context, options Options) (remote.Wanted, error) {
	located, err := locate(options)
	if err != nil {
		return remote.Wanted{}, err
	}
	defer located.results.close()
	if len(located.Workspace.Pipes) > 0 {
		return remote.Wanted{}, errors.New(`a fetch reads the input several times, so it takes no named pipe: use "-"`)
	}
	if options.Change != (Change{}) {
		return located.wantedByChange(ctx)
	}
	setup, err := located.forTree(located.Workspace.Tree())
	if err != nil {
		return remote.Wanted{}, err
	}
	model, err := setup.load(ctx, options)
	if err != nil {
		return remote.Wanted{}, err
	}
	return model.wanted(), nil
}

func (m *Model) wanted() remote.Wanted {
	return remote.Wanted{Sources: m.Remote, Schemas: m.WantedSchemas(), Mirrors: m.Request.Settings.Mirrors()}
}

// wantedByChange covers both trees, since the old faults of a chart would look new if only its new version were there.
func (s *Setup) wantedByChange(ctx context.Context) (wanted remote.Wanted, err error) {
	repository, err := tree.OpenRepository(ctx, s.Workspace.Tree())
	if err != nil {
		return wanted, err
	}
	defer func() { err = cmp.Or(repository.Close(), err) }()
	edits, err := s.options.Change.in(repository)
	if err != nil || len(edits.Files) == 0 {
		return wanted, err
	}
	later, err := s.forTree(edits.After)
	if err != nil {
		return wanted, err
	}
	request := later.request(s.options)
	if wanted, err = later.wantedIn(ctx, request, edits.After); err != nil {
		return wanted, err
	}
	for ; edits != nil; edits = edits.Merged {
		earlier, err := s.forTree(edits.Before)
		if err != nil {
			// As in the check, the later configuration stands in for a broken one.
			earlier = later
		}
		// The check itself tells of an earlier tree that does not load.
		before, _ := earlier.wantedIn(ctx, request, edits.Before)
		wanted.Earlier = slices.Concat(wanted.Earlier, before.Sources, before.Schemas)
	}
	return wanted, nil
}

func (s *Setup) wantedIn(ctx context.Context, request load.Request, files tree.Tree) (remote.Wanted, error) {
	request.Tree = files
	request.Settings = s.Settings
	input, err := load.Read(ctx, request)
	if err != nil {
		return remote.Wanted{}, err
	}
	return s.newModel(ctx, input, request).wanted(), nil
}

// unfetched counts what `klint fetch` could add to a check that has gaps.
func (m *Model) unfetched(coverage report.Coverage) (missing report.Unfetched) {
	lacking := func(sources []remote.Source) (count int) {
		for _, source := range sources {
			if m.Request.Host.Fetched.Lacks(source) {
				count++
			}
		}
		return count
	}
	if coverage.BuildsNotRendered+coverage.BuildsInPart > 0 {
		missing.Sources = lacking(m.Remote)
	}
	if coverage.WithoutSchema > 0 {
		missing.Schemas = lacking(m.WantedSchemas())
	}
	return missing
}
