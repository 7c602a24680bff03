package run

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/cache"
	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

const (
	standardInputPath  = "-"
	misnamedConfigFile = ".klint.yml"
)

// Setup is where a run's paths lie, and the settings that hold for them.
type Setup struct {
	Workspace *discover.Workspace
	Settings  *config.Settings

	options Options
	results *results
}

// Prepare locates the paths, and reads the configuration of their root.
func Prepare(options Options) (*Setup, error) {
	located, err := locate(options)
	if err != nil {
		return nil, err
	}
	return located.forTree(located.Workspace.Tree())
}

// locate returns a Setup that has no settings yet.
func locate(options Options) (*Setup, error) {
	registry.Preload()
	paths := slices.DeleteFunc(slices.Clone(options.Paths), func(name string) bool { return name == standardInputPath })
	if len(options.Paths) == 0 {
		paths = []string{"."}
	}
	find := discover.Locate
	if options.Change != (Change{}) || len(options.Buffers) > 0 {
		find = discover.LocateEvenIfGone
	}
	workspace, err := find(options.Dir, paths)
	if err != nil {
		return nil, err
	}
	workspace.Buffers = options.Buffers
	known := &results{store: cache.Open(options.Cache, workspace.Base), inMemory: options.Change != (Change{})}
	return &Setup{Workspace: workspace, options: options, results: known}, nil
}

// forTree returns the Setup with the configuration that a tree holds. Its settings read policies,
// data, CRDs and values from that tree too.
func (s *Setup) forTree(files tree.Tree) (*Setup, error) {
	overlay := tree.NewOverlay(files)
	configured, err := s.readConfig(overlay)
	if err != nil {
		return nil, err
	}
	if err := configured.FindCharts(files); err != nil {
		return nil, err
	}
	settings := s.options.Settings.Over(configured, s.options.Given)
	settings.Files = overlay
	if err := settings.FindCatalogues(); err != nil {
		return nil, err
	}
	settings.Base = s.Workspace.Base
	settings.Ignored = settings.Ignore.Except(s.Workspace.Paths)
	return &Setup{Workspace: s.Workspace, Settings: settings, options: s.options, results: s.results}, nil
}

// loadRules is LoadRules for a check, which also refuses the flags that would have no effect.
func (s *Setup) loadRules(ctx context.Context) (*Rules, error) {
	flags := s.options.Settings
	if len(s.Settings.Policies) == 0 && (flags.Combine || len(flags.Data)+len(flags.PolicyNamespaces) > 0) {
		// conftest reads policy/ unasked, so its users could take this run for a pass.
		return nil, errors.New(
			"--combine, --data and --policy-namespace are for your own policies: name their folder with --policy")
	}
	return LoadRules(ctx, s.Settings)
}

func (s *Setup) readConfig(files tree.Overlay) (*config.Settings, error) {
	if s.options.Config != "" {
		return config.Read(files, s.options.Config, ".")
	}
	roots := s.Workspace.Roots
	if len(roots) == 0 {
		roots = []string{"."}
	}
	shown := s.Workspace.Shown
	var found []string
	for _, root := range roots {
		name, misnamed := path.Join(root, discover.ConfigFile), path.Join(root, misnamedConfigFile)
		if files.Has(files.Path(name)) {
			found = append(found, name)
		} else if files.Has(files.Path(misnamed)) {
			return nil, fmt.Errorf("%s would not be read: rename it to %s", shown(misnamed), discover.ConfigFile)
		}
	}
	switch {
	case len(found) == 0:
		return &config.Settings{}, nil
	case len(found) > 1:
		return nil, fmt.Errorf(
			"both %s and %s apply to these paths: check them in separate runs, or choose one with --config",
			shown(found[0]), shown(found[1]))
	case files.Escapes(files.Path(found[0])):
		return nil, fmt.Errorf("%s is a link that leads outside the repository: name its target with --config",
			shown(found[0]))
	}
	return config.Read(files, fromProcess(files.Path(found[0])), path.Dir(found[0]))
}

// fromProcess makes a path relative to the working folder of the process, since messages print it.
func fromProcess(absolute string) string {
	working, err := os.Getwd()
	if err == nil {
		working, err = filepath.EvalSymlinks(working)
	}
	if relative, failed := filepath.Rel(working, absolute); err == nil && failed == nil {
		return relative
	}
	return absolute
}
