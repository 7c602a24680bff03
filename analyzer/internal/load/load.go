// Package load turns files into units. It tells each file's role by its content, and hands it to its reader.
package load

import (
	"context"
	"io"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Request says what to load.
type Request struct {
	Tree tree.Tree
	// Roots are walked, and Paths are what the user named. Both are names in the tree.
	Roots, Paths []string
	// Focus, if not nil, holds the files of a change: only what they can reach needs checking.
	Focus    []string
	Streams  []Stream
	Settings *config.Settings
	Host     Host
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
}

// Want is an absent target that a unit which is not loaded yet may supply.
type Want struct {
	// Words are the name or the label values that were sought.
	Words []string
	// Fault is true if the absence gives a warning or an error.
	Fault bool
}

// Read loads the units that the request needs.
func Read(ctx context.Context, request Request) (*Input, error) {
	roots := request.Roots
	if request.Settings.Complete {
		roots = nil
	}
	listing, err := discover.Walk(ctx, request.Tree, roots, request.Paths, request.Settings.Ignored)
	if err != nil {
		return nil, err
	}
	names := slices.DeleteFunc(listing.Files, func(name string) bool { return !worthOpening(name) && !slices.Contains(request.Paths, name) })
	files, err := parallel.Map(ctx, names, request.readFile)
	if err != nil {
		return nil, err
	}
	input := &Input{Skipped: listing.Skipped, Texts: map[string]string{}}
	input.Units = plainUnits(files)
	for _, stream := range request.Streams {
		read := request.readStream(stream)
		input.Texts[stream.Name] = read.text
		if len(read.manifest.Objects) > 0 || len(read.manifest.Faults) > 0 {
			read.units = append(read.units, newPlainUnit(stream.Name, ".", []*file{read}))
		}
		files = append(files, read)
	}
	for _, read := range files {
		if read.err != nil {
			return nil, read.err
		}
		if read.skip.Reason != "" {
			input.Skipped = append(input.Skipped, read.skip)
		}
		input.Units = append(input.Units, read.units...)
	}
	if input.Units, err = combineState(ctx, request, names, input.Units); err != nil {
		return nil, err
	}
	for _, unit := range input.Units {
		findKubeconfigs(unit)
		if slices.ContainsFunc(unit.Files, request.Covers) {
			input.Checked = append(input.Checked, unit)
		}
	}
	return input, nil
}

// More loads the further units that could supply the wanted targets, and reports whether there were any.
func (in *Input) More(context.Context, []Want) (bool, error) { return false, nil }

// Covers reports whether the user asked for a file to be checked.
func (r Request) Covers(name string) bool {
	return discover.Covers(r.Paths, name) || slices.ContainsFunc(r.Streams, func(stream Stream) bool { return stream.Name == name })
}
