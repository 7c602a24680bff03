// Package load turns files into units. It tells each file's role by its content, and hands it to its reader.
package load

import (
	"context"
	"io"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/deployer"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Request says what to load.
type Request struct {
	Tree tree.Tree
	// Roots are walked, and Paths are what the user named, sorted. Both are names in the tree.
	Roots, Paths []string
	Streams      []Stream
	Settings     *config.Settings
	Host         Host
}

// Stream is input that is not in the tree: standard input or a pipe. Each is a unit of its own.
type Stream struct {
	Name   string
	Reader io.Reader
}

// Input is all that has been loaded.
type Input struct {
	// Units are all that were loaded, and Checked those that get the rules. The others only lend targets.
	Units, Checked []*object.Unit
	Skipped        []finding.Skip
	// Texts holds the content of streams, which cannot be read again for an excerpt.
	Texts map[string]string
	// Manifests holds the content of the plain manifests, which their values keep in memory anyway.
	Manifests map[string]string

	catalog *catalog
	// plain and skipped are what does not depend on which builds are rendered.
	plain   []*entry
	skipped []finding.Skip
}

// Read loads the units that the named paths need.
func Read(ctx context.Context, request Request) (*Input, error) {
	input, err := open(ctx, request, newReaders(request))
	if err != nil {
		return nil, err
	}
	if err := input.refuseOnlyEncrypted(); err != nil {
		return nil, err
	}
	return input, input.load(ctx, input.mark(func(*entry) bool { return true }))
}

// open reads all that is no part of a build, and plans the builds. Nothing is checked yet.
func open(ctx context.Context, request Request, from *readers) (*Input, error) {
	listing, err := discover.Walk(ctx, from.Tree, request.Roots, request.Paths, request.Settings.Ignored)
	if err != nil {
		return nil, err
	}
	builds, err := newCatalog(ctx, request, from, listing.Files)
	if err != nil {
		return nil, err
	}
	input := &Input{Texts: map[string]string{}, catalog: builds, skipped: listing.Skipped}
	if err := input.readPlain(ctx, request); err != nil {
		return nil, err
	}
	input.skipped = append(input.skipped, builds.unused()...)
	return input, nil
}

// readPlain reads manifests, kubeconfigs, state and streams.
func (in *Input) readPlain(ctx context.Context, request Request) error {
	names := slices.DeleteFunc(slices.Clone(in.catalog.Files), func(name string) bool {
		return !worthOpening(name) && !request.names(name) || in.catalog.owns(name) || request.Settings.Complete && !request.Covers(name)
	})
	files, err := parallel.Map(ctx, names, func(name string) *file { return in.catalog.readFile(request, name) })
	if err != nil {
		return err
	}
	if files, err = in.catalog.applyDeployers(ctx, files); err != nil {
		return err
	}
	in.catalog.noteUnlisted(files)
	units := plainUnits(files)
	in.Manifests = make(map[string]string, len(files))
	for _, read := range files {
		if len(read.manifest.Objects) > 0 {
			in.Manifests[read.name] = read.text
		}
	}
	for _, stream := range request.Streams {
		read := request.readStream(stream)
		in.Texts[stream.Name] = read.text
		if len(read.manifest.Objects) > 0 || len(read.manifest.Faults) > 0 {
			// A stream lies in no repository, so none of its deployers can be followed.
			read.makers = deployer.Makers(read.manifest.Objects)
			read.units = append(read.units, newPlainUnit(stream.Name, ".", []*file{read}))
		}
		files = append(files, read)
	}
	for _, read := range files {
		if read.err != nil {
			return read.err
		}
		if read.skip.Reason != "" {
			in.skipped = append(in.skipped, read.skip)
		}
		units = append(units, read.units...)
	}
	if units, err = in.catalog.combineState(ctx, names, units); err != nil {
		return err
	}
	for _, unit := range units {
		findKubeconfigs(unit)
		in.plain = append(in.plain, &entry{Plan: &build.Plan{Name: unit.Name, Dir: unit.Dir, Format: unit.Format, Files: unit.Files}, unit: unit})
	}
	return nil
}

// Covers reports whether the user asked for a file to be checked.
func (r Request) Covers(name string) bool {
	return discover.Covers(r.Paths, name) || slices.ContainsFunc(r.Streams, func(stream Stream) bool { return stream.Name == name })
}

// names reports whether the user named this very path.
func (r Request) names(name string) bool {
	_, found := slices.BinarySearch(r.Paths, name)
	return found
}
