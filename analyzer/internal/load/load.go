// Package load turns files into units. It tells each file's role by its content, and hands it to its reader.
package load

import (
	"cmp"
	"context"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/digest"
	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/deployer"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/remote"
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
	// ForChange keeps what was read, for the other tree of a change.
	ForChange bool
}

// Stream is input that is not in the tree: standard input or a pipe. Each is a unit of its own.
type Stream struct {
	Name   string
	Reader io.Reader
}

// Input is all that a tree and the streams hold.
type Input struct {
	Units   []*object.Unit
	Skipped []finding.Skip
	// SetAside are the skipped files that are rightly not applied as they lie: the input of a test, or a template that a
	// script fills in. To name only such files is no mistake.
	SetAside []string
	// GivenCRDs are those of --crds, which are only used.
	GivenCRDs []*object.Object
	// Remote holds, in order, each source that the input names and that no path under sources stands for, fetched or not.
	Remote []remote.Source
	// Refusal says why something that the user named cannot be checked. The rest is loaded all the same.
	Refusal error
	// Texts holds the content of streams, which cannot be read again for an excerpt.
	Texts map[string]string
	// Manifests holds the content of the plain manifests, which their values keep in memory anyway.
	Manifests map[string]string

	catalog *catalog
}

// Read loads every unit of a tree.
func Read(ctx context.Context, request Request) (*Input, error) {
	return read(ctx, request, newReaders(request))
}

// ReadOther loads a tree that differs from this one in the edited files, and reads only those again.
// The request of this one must have been for a change.
func (in *Input) ReadOther(ctx context.Context, request Request, edited []string) (*Input, error) {
	from := newReaders(request)
	from.inherit(in.catalog.readers, build.NewEdits(edited))
	return read(ctx, request, from)
}

func read(ctx context.Context, request Request, from *readers) (*Input, error) {
	listing, err := discover.Walk(ctx, from.Tree, request.Roots, request.Paths, request.Settings.Ignored)
	if err != nil {
		return nil, err
	}
	listing = withoutSources(listing, from)
	builds, err := newCatalog(ctx, request, from, listing.Files)
	if err != nil {
		return nil, err
	}
	input := &Input{Texts: map[string]string{}, Skipped: listing.Skipped, catalog: builds}
	if err := input.readPlain(ctx, request); err != nil {
		return nil, err
	}
	input.Skipped = append(input.Skipped, builds.unused()...)
	given, err := manifest.ReadCRDs(request.Settings)
	if err != nil {
		return nil, err
	}
	input.GivenCRDs = given
	if err := input.readBuilds(ctx, request); err != nil {
		return nil, err
	}
	input.Remote = from.Remote()
	builds.requireNamespaces(input.Units, given)
	input.Units = object.WithCRDScopes(input.Units, given)
	input.Refusal = cmp.Or(input.Refusal, input.refuseOnlyEncrypted(request))
	return input, nil
}

// withoutSources takes out what stands for a remote source, which is only checked as it is deployed.
func withoutSources(listing discover.Listing, from *readers) discover.Listing {
	listing.Files = slices.DeleteFunc(listing.Files, func(name string) bool { return from.SourceOf(name) != "" })
	listing.Skipped = slices.DeleteFunc(listing.Skipped, func(skip finding.Skip) bool { return from.SourceOf(skip.File) != "" })
	return listing
}

// readBuilds renders the overlays, the charts and what deployers apply.
func (in *Input) readBuilds(ctx context.Context, request Request) error {
	builds := in.catalog.builds
	if request.Settings.OnlyNamed() {
		// The user says that nothing exists beyond the named paths.
		builds = slices.DeleteFunc(slices.Clone(builds), func(e *entry) bool { return !e.reads(request.Covers) })
	}
	known := slices.Clone(in.GivenCRDs)
	for _, unit := range in.Units {
		known = append(known, unit.Objects...)
	}
	if err := in.catalog.renderForCluster(ctx, builds, known); err != nil {
		return err
	}
	nameClusters(in.catalog.builds)
	attachUnlisted(builds, in.catalog.plain)
	for _, e := range builds {
		in.catalog.giveStanding(e)
		in.Units = append(in.Units, e.unit)
	}
	return nil
}

// SourceDigest stands for the files that a build was made from. They decide which of its values are secret,
// and what a second guess gives, which its objects alone do not show.
func (in *Input) SourceDigest(unit *object.Unit) digest.Sum {
	var sums []digest.Sum
	if unit.Built || unit.Guesses.Used != 0 {
		for _, name := range slices.Concat(unit.Files, unit.OtherInputs) {
			sums = append(sums, in.catalog.digests.Get(name, func() digest.Sum {
				text, _ := in.catalog.Text(name)
				return digest.Of(text)
			}))
		}
	}
	return digest.Join(sums...)
}

// Text returns a file's decoded content. It is empty for one that is compressed, too large or gone.
func (in *Input) Text(name string) string {
	if text, kept := in.Manifests[name]; kept {
		return text
	}
	if text, isStream := in.Texts[name]; isStream || slices.Contains([]string{".gz", ".tgz", ".zst"}, path.Ext(name)) {
		return text
	}
	return in.catalog.decoded(name)
}

// IsChartTemplate reports whether Helm runs a file as a template, or may do so through tpl.
func (in *Input) IsChartTemplate(name string) bool {
	for _, inside := range in.catalog.chartsAbove(name) {
		if strings.HasPrefix(inside, "templates/") || !strings.Contains(path.Base(name), "values") && strings.Contains(in.Text(name), "{{") {
			return true
		}
	}
	return false
}

// skipJsonnet keeps a repository that is written in Jsonnet from seeming checked.
func (in *Input) skipJsonnet() {
	for _, name := range in.catalog.Files {
		if path.Ext(name) == ".jsonnet" && !in.catalog.request.names(name) {
			in.Skipped = append(in.Skipped, finding.Skip{File: name, Reason: "Jsonnet; pipe its output to `klint check -`"})
		}
	}
}

// readPlain reads manifests, kubeconfigs, state and streams.
func (in *Input) readPlain(ctx context.Context, request Request) error {
	names := slices.DeleteFunc(slices.Clone(in.catalog.Files), func(name string) bool {
		return !worthOpening(name) && !request.names(name) || in.catalog.owns(name) ||
			request.Settings.OnlyNamed() && !request.Covers(name)
	})
	files, err := parallel.Map(ctx, names, func(name string) *file { return in.catalog.readFile(request, name) })
	if err != nil {
		return err
	}
	files = in.withoutTestInputs(files)
	in.skipJsonnet()
	streams := make([]*file, len(request.Streams))
	for i, stream := range request.Streams {
		streams[i] = request.readStream(stream)
	}
	holders, err := in.catalog.followHelmfiles(ctx, files)
	if err != nil {
		return err
	}
	var states []*object.Unit
	for _, read := range slices.Concat(files, streams) {
		states = append(states, read.units...)
	}
	configured, err := in.catalog.combineState(ctx, names, states)
	if err != nil {
		return err
	}
	holders = append(holders, in.catalog.followStacks(slices.Concat(states, configured))...)
	if files, err = in.catalog.applyDeployers(ctx, files, holders); err != nil {
		return err
	}
	in.catalog.decideStanding(files)
	in.catalog.plain = files
	units := plainUnits(files)
	in.Manifests = make(map[string]string, len(files))
	for _, read := range files {
		if len(read.manifest.Objects) > 0 {
			in.Manifests[read.name] = read.text
		}
	}
	for _, read := range streams {
		in.Texts[read.name] = read.text
		if len(read.manifest.Objects) > 0 || len(read.manifest.Faults) > 0 {
			// A stream lies in no repository, so none of its deployers can be followed.
			creators, notes := deployer.AllRemote(read.manifest.Objects)
			read.creators = creators
			read.standing = object.Standing{Level: object.Deployed}
			read.manifest.Faults = append(read.manifest.Faults, notes...)
			read.units = append(read.units, newPlainUnit(read.name, ".", []*file{read}))
		}
		files = append(files, read)
	}
	for _, read := range files {
		in.Refusal = cmp.Or(in.Refusal, read.err)
		if read.skip.Reason != "" {
			in.Skipped = append(in.Skipped, read.skip)
		}
		if read.skip.Reason != "" && read.standing.Level == object.Parked {
			in.SetAside = append(in.SetAside, read.name)
		}
		units = append(units, read.units...)
	}
	units = append(units, configured...)
	in.Skipped = append(in.Skipped, in.catalog.terraformTemplates(names)...)
	in.Skipped = append(in.Skipped, unloadedVariableFiles(names, configured)...)
	for _, unit := range units {
		findKubeconfigs(unit)
		if unit.Format.IsRecord() {
			unit.Standing = object.Standing{Level: object.Deployed}
		}
	}
	in.Units = units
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
