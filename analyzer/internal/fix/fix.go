// Package fix makes the edits that have one right result. It tries them on buffers first, and keeps none that brings a new fault.
package fix

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/run"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// File is one file with its fixes.
type File struct {
	// Path is absolute and without links, which no patch applies to. Name leads there from the working folder.
	Path, Name    string
	Before, After string
	// IsSecret reports whether a line may hold a secret.
	IsSecret func(line int) bool
}

// Plan is all that can be fixed. Nothing is written yet.
type Plan struct {
	Files []File
	// Changed names the files that someone changed while they were checked.
	Changed []string
	// Dropped are the fixes that were tried and are not made.
	Dropped []Dropped
}

// Dropped is a finding whose fix did not pass its trial.
type Dropped struct {
	Finding report.Finding
	// Brings is a finding that the edit would bring and that has no fix. It is nil if the trial failed in another way.
	Brings *report.Finding
}

// fault tells a finding from others across edits, which never move a line.
type fault struct {
	file, rule, severity, path string
	line                       int
}

func faultOf(found report.Finding) fault {
	return fault{found.AbsoluteFile, found.Rule, found.Severity, found.Path, found.Line}
}

// attempt is the input with some fixes made, and what a check then says.
type attempt struct {
	buffers  tree.Buffers
	result   *run.Result
	findings []report.Finding
	fixed    int
	// brings is the new finding for which the attempt was given up, if there is one.
	brings *report.Finding
}

type fixer struct {
	session *run.Session
	first   *run.Result
	// files holds each file that has been read, by its path.
	files   map[string]File
	changed []string
	// dropped holds what each fix brought when it last failed alone.
	dropped map[fault]*report.Finding
}

// Find plans the fixes of these findings, which a check with the same options gave.
func Find(ctx context.Context, options run.Options, findings []report.Finding) (Plan, error) {
	var wanted []fault
	for _, found := range findings {
		if len(found.Fixes) > 0 {
			wanted = append(wanted, faultOf(found))
		}
	}
	if len(wanted) == 0 {
		return Plan{}, nil
	}
	options.Change = run.Change{}
	f := &fixer{session: run.NewSession(ctx, options), files: map[string]File{}, dropped: map[fault]*report.Finding{}}
	defer f.session.Close()
	best, err := f.check(ctx, tree.Buffers{})
	f.first = best.result
	// A fix that was refused may pass once others are made.
	for earlier := -1; err == nil && best.fixed > earlier; {
		earlier = best.fixed
		best, err = f.improve(ctx, best, wanted)
	}
	plan := Plan{Changed: f.changed}
	for _, found := range best.findings {
		if brings, isDropped := f.dropped[faultOf(found)]; isDropped && len(found.Fixes) > 0 {
			if !slices.Contains(f.changed, f.first.ShownOf(discover.RealPath(found.Fixes[0].AbsoluteFile))) {
				plan.Dropped = append(plan.Dropped, Dropped{Finding: found, Brings: brings})
			}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(best.buffers)) {
		file := f.files[path]
		file.After = best.buffers[path]
		plan.Files = append(plan.Files, file)
	}
	return plan, err
}

func (f *fixer) check(ctx context.Context, buffers tree.Buffers) (attempt, error) {
	result, err := f.session.Check(ctx, buffers)
	if err != nil {
		return attempt{}, err
	}
	isNote := func(found report.Finding) bool { return found.Severity == "note" && len(found.Fixes) == 0 }
	return attempt{buffers: buffers, result: result, findings: slices.DeleteFunc(result.AllFindings(), isNote)}, nil
}

// improve makes all the fixes at once if it can, and otherwise looks for the harmful ones by halving.
func (f *fixer) improve(ctx context.Context, from attempt, wanted []fault) (attempt, error) {
	isWanted := map[fault]bool{}
	for _, one := range wanted {
		isWanted[one] = true
	}
	chosen := slices.DeleteFunc(slices.Clone(from.findings), func(found report.Finding) bool {
		return !isWanted[faultOf(found)] || len(found.Fixes) == 0
	})
	if len(chosen) == 0 {
		return from, nil
	}
	next, isBetter, err := f.try(ctx, from, chosen)
	switch {
	case err != nil || isBetter:
		return next, err
	case len(wanted) == 1:
		f.dropped[wanted[0]] = next.brings
		return from, nil
	}
	if next, err = f.improve(ctx, from, wanted[:len(wanted)/2]); err != nil {
		return next, err
	}
	return f.improve(ctx, next, wanted[len(wanted)/2:])
}

// try makes the chosen fixes, and those of the findings that they bring to light. It succeeds if no other finding is new.
func (f *fixer) try(ctx context.Context, from attempt, chosen []report.Finding) (next attempt, isBetter bool, err error) {
	allowed := map[fault]int{}
	for _, found := range from.findings {
		allowed[faultOf(found)]++
	}
	for _, found := range chosen {
		allowed[faultOf(found)]--
	}
	// Each round uncovers one more level of an object: its kind, a key, the keys below that, a value.
	const mostRounds = 10
	next = from
	for range mostRounds {
		buffers, applies := f.apply(next.buffers, chosen)
		if !applies {
			if i := slices.IndexFunc(chosen, func(found report.Finding) bool { return len(found.Fixes) == 0 }); i >= 0 {
				next.brings = &chosen[i]
			}
			break
		}
		fixed := next.fixed + len(chosen)
		if next, err = f.check(ctx, buffers); err != nil {
			return next, false, err
		}
		next.fixed = fixed
		if chosen = beyond(next.findings, allowed); len(chosen) == 0 {
			return next, maps.Equal(next.result.ChartSizes(), from.result.ChartSizes()), nil
		}
	}
	return next, false, nil
}

// beyond lists the findings of which there are more than allowed.
func beyond(findings []report.Finding, allowed map[fault]int) (excess []report.Finding) {
	seen := map[fault]int{}
	for _, found := range findings {
		seen[faultOf(found)]++
		if seen[faultOf(found)] > allowed[faultOf(found)] {
			excess = append(excess, found)
		}
	}
	return excess
}

// apply returns new buffers. It fails if a finding has no fix, or its file cannot be edited.
func (f *fixer) apply(earlier tree.Buffers, findings []report.Finding) (buffers tree.Buffers, applies bool) {
	edits := map[string][]report.Edit{}
	for _, found := range findings {
		if len(found.Fixes) == 0 {
			return nil, false
		}
		fix := found.Fixes[0]
		path := discover.RealPath(fix.AbsoluteFile)
		if !f.read(path) {
			return nil, false
		}
		edits[path] = append(edits[path], fix.Edits...)
	}
	buffers = maps.Clone(earlier)
	for path, ofFile := range edits {
		raw, isEdited := earlier[path]
		if !isEdited {
			raw = f.files[path].Before
		}
		if buffers[path], applies = edit(raw, ofFile); !applies {
			return nil, false
		}
	}
	return buffers, true
}

// read keeps a file's bytes, and reports whether they are those that were checked.
func (f *fixer) read(path string) bool {
	name := f.first.ShownOf(path)
	if _, isRead := f.files[path]; isRead || slices.Contains(f.changed, name) {
		return isRead
	}
	raw, err := os.ReadFile(path)
	if err != nil || source.Decode(string(raw)) != f.first.TextOf(path) {
		f.changed = append(f.changed, name)
		return false
	}
	f.files[path] = File{Path: path, Name: name, Before: string(raw), IsSecret: f.first.SecretLines(path)}
	return true
}
