// Package run is the pipeline: discover, load, graph, rules, filter, report.
package run

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/load"
	"github.com/klint-dev/klint/analyzer/internal/report"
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
	Paths    []string
	Stdin    io.Reader
	Settings config.Settings
	Host     load.Host
}

// Model is the loaded input with its references resolved.
type Model struct {
	*load.Input
	Graph     *graph.Graph
	Request   load.Request
	Workspace *discover.Workspace
}

// Check runs the whole pipeline.
func Check(ctx context.Context, options Options) (*report.Report, error) {
	rules, err := LoadRules(ctx, &options.Settings)
	if err != nil {
		return nil, err
	}
	model, err := Load(ctx, options)
	if err != nil {
		return nil, err
	}
	findings, err := rules.check(ctx, model)
	if err != nil {
		return nil, err
	}
	return model.report(findings, rules), nil
}

// Load runs the pipeline as far as the graph.
func Load(ctx context.Context, options Options) (*Model, error) {
	paths := options.Paths
	if len(paths) == 0 {
		paths = []string{"."}
	}
	workspace, err := discover.Locate(options.Dir, slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "-" }))
	if err != nil {
		return nil, err
	}
	request := load.Request{Tree: workspace.Tree(), Roots: workspace.Roots, Paths: workspace.Paths, Settings: &options.Settings, Host: options.Host}
	if slices.Contains(paths, "-") {
		if options.Stdin == nil {
			return nil, errors.New(`the path "-" needs standard input`)
		}
		request.Streams = append(request.Streams, load.Stream{Name: StandardInput, Reader: options.Stdin})
	}
	for _, path := range workspace.Pipes {
		pipe, err := os.Open(path)
		if err != nil {
			return nil, fmt.Errorf("cannot read %q: %w", path, discover.Cause(err))
		}
		defer func() { _ = pipe.Close() }()
		request.Streams = append(request.Streams, load.Stream{Name: path, Reader: pipe})
	}
	model, err := build(ctx, workspace, request)
	if err == nil && len(model.Checked) == 0 {
		return nil, model.nothingToCheck()
	}
	return model, err
}

func build(ctx context.Context, workspace *discover.Workspace, request load.Request) (*Model, error) {
	input, err := load.Read(ctx, request)
	if err != nil {
		return nil, err
	}
	model := &Model{Input: input, Request: request, Workspace: workspace}
	for more := true; more && err == nil; {
		if model.Graph, err = graph.Build(ctx, input.Units, input.Checked, request.Settings); err != nil {
			break
		}
		var wants []load.Want
		for _, absence := range model.Graph.Absences() {
			wants = append(wants, load.Want(absence))
		}
		more, err = input.More(ctx, wants)
	}
	return model, err
}

func (m *Model) nothingToCheck() error {
	skipped := m.skipped()
	switch len(skipped) {
	case 0:
		return fmt.Errorf("%w: found no manifest, kubeconfig, Terraform source or state", ErrNothingToCheck)
	case 1:
		return fmt.Errorf("%w: skipped %s (%s)", ErrNothingToCheck, skipped[0].File, skipped[0].Reason)
	}
	return fmt.Errorf("%w: skipped %s (%s) and %d more", ErrNothingToCheck, skipped[0].File, skipped[0].Reason, len(skipped)-1)
}

// Shown is a file's name as reports give it.
func (m *Model) Shown(name string) string {
	if _, isStream := m.Texts[name]; isStream {
		return name
	}
	return m.Workspace.Shown(name)
}
