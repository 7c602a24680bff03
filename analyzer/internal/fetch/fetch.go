// Package fetch downloads remote sources into the store. It is the only package that uses the network.
// A pull request can change every address that it visits, so it trusts no address and no server.
package fetch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/remote"
)

// Options hold for a whole fetch.
type Options struct {
	Store   *remote.Store
	Allowed Hosts
	// Progress, if set, is called before each batch of downloads. It returns what to call after each, and after all.
	Progress func(total int) (step, stop func())
}

// Result counts each source once.
type Result struct {
	// Fetched sources are new or have changed, and Current ones were in the store already.
	Fetched, Current int
	// Absent are the schemas that a catalogue does not have.
	Absent int
	// Failures name each source that could not be had, with the cause.
	Failures []error
	// EarlierFailures are of sources that only the tree before a change names. The change may be what mends them.
	EarlierFailures []error
}

// errAbsent is a server's answer that there is no such thing.
var errAbsent = errors.New("404 Not Found")

// Run fetches what load wants, and loads again until no new source appears, since a chart can name another.
func Run(ctx context.Context, options Options, load func() (remote.Wanted, error)) (Result, error) {
	wanted, err := load()
	if err != nil {
		return Result{}, err
	}
	f := &fetcher{
		store:    options.Store.Through(wanted.Mirrors),
		mirrors:  wanted.Mirrors,
		client:   newClient(options.Allowed),
		progress: options.Progress,
		tried:    map[remote.Source]bool{},
	}
	defer f.client.close()
	for range maxRounds {
		// Schemas wait for the sources, which may bring the CRDs.
		changed := f.fetchAll(ctx, wanted.Sources, &f.result.Failures) ||
			f.fetchAll(ctx, wanted.Schemas, &f.result.Failures) ||
			f.fetchAll(ctx, wanted.Earlier, &f.result.EarlierFailures)
		if !changed {
			return f.result, nil
		}
		if wanted, err = load(); err != nil {
			return f.result, err
		}
	}
	endless := fmt.Errorf("sources still name further sources after %d rounds, and those were not fetched", maxRounds)
	f.result.Failures = append(f.result.Failures, endless)
	return f.result, nil
}

type fetcher struct {
	store    *remote.Store
	mirrors  remote.Mirrors
	client   *client
	progress func(total int) (step, stop func())
	indexes  lazy.Map[string, loadedIndex]
	tried    map[remote.Source]bool
	result   Result
}

// outcome tells what became of one source.
type outcome struct {
	changed, absent bool
	err             error
}

// fetchAll fetches the sources that this run has not tried, and reports whether the store changed.
func (f *fetcher) fetchAll(ctx context.Context, sources []remote.Source, failures *[]error) (changed bool) {
	var batch []remote.Source
	for _, source := range sources {
		if !f.tried[source] {
			f.tried[source] = true
			batch = append(batch, source)
		}
	}
	slices.SortStableFunc(batch, func(a, b remote.Source) int { return strings.Compare(describe(a), describe(b)) })
	for i, one := range f.inParallel(ctx, batch) {
		changed = changed || one.changed
		switch {
		case one.err != nil:
			*failures = append(*failures, f.failure(batch[i], one.err))
		case one.absent:
			f.result.Absent++
		case one.changed:
			f.result.Fetched++
		default:
			f.result.Current++
		}
	}
	return changed
}

func (f *fetcher) inParallel(ctx context.Context, batch []remote.Source) []outcome {
	step := func() {}
	if f.progress != nil {
		var stop func()
		step, stop = f.progress(len(batch))
		defer stop()
	}
	outcomes := make([]outcome, len(batch))
	var group errgroup.Group
	group.SetLimit(downloadsAtOnce)
	for i, source := range batch {
		group.Go(func() error {
			outcomes[i] = f.fetch(ctx, source)
			step()
			return nil
		})
	}
	// Each failure is in its outcome, so that it stops no other download.
	_ = group.Wait()
	return outcomes
}

// job is the fetch of one source.
type job struct {
	remote.Source
	// address is the URL after mirrors.
	address string
	// old is the copy that the store has, if any. It is returned in place of a download with the same digest.
	old remote.Copy
	// folder is for the download.
	folder string
}

func (f *fetcher) fetch(ctx context.Context, source remote.Source) outcome {
	old, isKept := f.store.Lookup(source)
	if isKept && isPinned(source) {
		return outcome{}
	}
	wasLacking := f.store.Lacks(source)
	folder, err := f.store.Stage()
	if err != nil {
		return outcome{err: err}
	}
	defer func() { _ = os.RemoveAll(folder) }()
	ctx, cancel := withLimit(ctx, maxSourceTime)
	defer cancel()
	staged, err := f.download(ctx, job{Source: source, address: f.mirrors.Apply(source.URL), old: old, folder: folder})
	switch {
	case source.Optional && errors.Is(err, errAbsent):
		return outcome{changed: isKept || wasLacking, absent: true, err: f.store.Keep(source, remote.Copy{})}
	case err != nil && ctx.Err() != nil:
		return outcome{err: context.Cause(ctx)}
	case err != nil:
		return outcome{err: err}
	case staged.Digest == old.Digest:
		return outcome{}
	}
	return outcome{changed: true, err: f.store.Keep(source, staged)}
}

func (f *fetcher) download(ctx context.Context, j job) (remote.Copy, error) {
	switch {
	case j.Kind == remote.Git:
		return fetchCommit(ctx, j, f.client.allowed)
	case j.Kind == remote.File:
		return f.fetchFile(ctx, j)
	case j.Kind == remote.Artifact || strings.HasPrefix(j.address, ociScheme):
		return f.fetchFromRegistry(ctx, j)
	}
	return f.fetchFromIndex(ctx, j)
}

func (f *fetcher) fetchFile(ctx context.Context, j job) (remote.Copy, error) {
	body, err := f.client.get(ctx, j.address, "")
	if err != nil {
		return remote.Copy{}, err
	}
	defer func() { _ = body.Close() }()
	return save(body, j.folder, maxFileBytes, "")
}

func withLimit(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("it took longer than %v", limit))
}
