// Package run is the pipeline: discover, load, graph, rules, filter, report.
package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/catalogue"
	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/digest"
	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/report"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// StandardInput is the file name of what was piped in.
const StandardInput = "<stdin>"

// ErrNothingToCheck means that the paths hold nothing that klint reads.
var ErrNothingToCheck = errors.New("nothing to check")

// Options say what to check.
type Options struct {
	// Dir is the working folder; empty means the process's.
	Dir string
	// Paths are files, folders or "-". None means ".".
	Paths []string
	Stdin io.Reader
	// Buffers stand in for their files.
	Buffers tree.Buffers
	// Settings are those of the flags. Given, if not nil, reports whether a flag was written.
	Settings config.Settings
	Given    func(flag string) bool
	// Config is a configuration file to read in place of the root's.
	Config string
	Change Change
	Host   load.Host
	// Cache is the folder in which results are kept between runs. Empty means that none are.
	Cache string
}

// Model is the loaded input with its references resolved.
type Model struct {
	*load.Input
	Graph     *graph.Graph
	Request   load.Request
	Workspace *discover.Workspace

	results       *results
	catalogues    *catalogue.Set
	schemaDigests lazy.Map[catalogue.Kind, digest.Sum]
	crdDigests    lazy.Map[string, digest.Sum]
	// unchangedCharts are those that a change leaves alone.
	unchangedCharts map[string]bool
	// edits lead to this tree from the one before a change, whose builds earlier holds by name.
	edits   *tree.Change
	earlier map[string][]*object.Unit
	// updates holds what the change does to the objects of the earlierUnits, by the unit that has each object last.
	updates      map[*object.Unit][]finding.Finding
	earlierUnits []*object.Unit
	through      lazy.Map[*object.Unit, func(file string) bool]
}

// Check runs the whole pipeline.
func Check(ctx context.Context, options Options) (*report.Report, error) {
	if options.Change != (Change{}) {
		return checkChange(ctx, options)
	}
	setup, err := Prepare(options)
	if err != nil {
		return nil, err
	}
	defer setup.results.close()
	rules, err := setup.loadRules(ctx)
	if err != nil {
		return nil, err
	}
	model, err := setup.load(ctx, options)
	if err != nil {
		return nil, err
	}
	judged, err := rules.check(ctx, model)
	if err != nil {
		return nil, err
	}
	return model.report(judged, rules), nil
}

// Load runs the pipeline as far as the graph.
func Load(ctx context.Context, options Options) (*Model, error) {
	setup, err := Prepare(options)
	if err != nil {
		return nil, err
	}
	defer setup.results.close()
	model, err := setup.load(ctx, options)
	if err != nil {
		return nil, err
	}
	// The store is closed by the time that the caller judges the model.
	model.results = &results{}
	return model, nil
}

func (s *Setup) request(options Options) load.Request {
	host := options.Host
	if s.results.store != nil || s.Workspace.Watch != nil {
		host = host.Caching(s.results)
	}
	host.Fetched = host.Fetched.Through(s.Settings.Mirrors())
	return load.Request{
		Tree: s.Workspace.Tree(), Roots: s.Workspace.Roots, Paths: s.Workspace.Paths,
		Settings: s.Settings, Host: host,
	}
}

func (s *Setup) load(ctx context.Context, options Options) (*Model, error) {
	request := s.request(options)
	if slices.Contains(options.Paths, standardInputPath) {
		if options.Stdin == nil {
			return nil, errors.New(`the path "-" needs standard input`)
		}
		request.Streams = append(request.Streams, load.Stream{Name: StandardInput, Reader: options.Stdin})
	}
	for _, name := range s.Workspace.Pipes {
		pipe, err := os.Open(name)
		if err != nil {
			return nil, fmt.Errorf("cannot read %q: %w", name, discover.Cause(err))
		}
		defer func() { _ = pipe.Close() }()
		request.Streams = append(request.Streams, load.Stream{Name: name, Reader: pipe})
	}
	input, err := load.Read(ctx, request)
	if err != nil {
		return nil, err
	}
	model := s.newModel(ctx, input, request)
	switch isEmpty := len(model.namedUnits()) == 0; {
	case isEmpty && errors.Is(model.Refusal, load.ErrEmpty):
		return nil, fmt.Errorf("%w: %w", ErrNothingToCheck, model.Refusal)
	case model.Refusal != nil:
		return nil, model.Refusal
	case isEmpty && !slices.ContainsFunc(model.SetAside, request.Covers):
		return nil, model.nothingToCheck()
	}
	return model, nil
}

func (s *Setup) newModel(ctx context.Context, input *load.Input, request load.Request) *Model {
	resolved := graph.New(ctx, input.Units, request.Settings, &s.results.trees)
	return &Model{
		Input: input, Graph: resolved, Request: request, Workspace: s.Workspace,
		results: s.results, catalogues: cataloguesOf(request),
	}
}

func (m *Model) nothingToCheck() error {
	if m.isInPulumiProject() {
		return fmt.Errorf("%w: klint does not run a Pulumi program: run `pulumi preview --json --show-sames | klint check -`, "+
			"or `pulumi stack export | klint check -` for what is deployed", ErrNothingToCheck)
	}
	skipped := m.skipped()
	switch len(skipped) {
	case 0:
		return fmt.Errorf("%w: found no manifest, kubeconfig, Terraform source or state", ErrNothingToCheck)
	case 1:
		return fmt.Errorf("%w: skipped %s (%s)", ErrNothingToCheck, skipped[0].File, skipped[0].Reason)
	}
	return fmt.Errorf("%w: skipped %s (%s) and %d more", ErrNothingToCheck, skipped[0].File, skipped[0].Reason, len(skipped)-1)
}

// isInPulumiProject reports whether a named path is a Pulumi project, or holds one, or lies in one.
func (m *Model) isInPulumiProject() bool {
	projects := []string{"Pulumi.yaml", "Pulumi.yml"}
	for _, skip := range m.Skipped {
		isAbove := func(name string) bool { return tree.Within(name, path.Dir(skip.File)) }
		if slices.Contains(projects, path.Base(skip.File)) && (m.Request.Covers(skip.File) || slices.ContainsFunc(m.Request.Paths, isAbove)) {
			return !slices.ContainsFunc(m.Skipped, func(other finding.Skip) bool { return other.Loud })
		}
	}
	return false
}

// Shown is a file's name as reports give it.
func (m *Model) Shown(name string) string {
	if _, isStream := m.Texts[name]; isStream {
		return name
	}
	return m.Workspace.Shown(name)
}
