package run

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/discover"
)

const (
	standardInputPath  = "-"
	misnamedConfigFile = ".klint.yml"
)

// Setup is where a run's paths lie, and the settings that hold for them.
type Setup struct {
	Workspace *discover.Workspace
	Settings  *config.Settings
}

// Prepare locates the paths, and reads the configuration of their root.
func Prepare(options Options) (*Setup, error) {
	paths := slices.DeleteFunc(slices.Clone(options.Paths), func(name string) bool { return name == standardInputPath })
	if len(options.Paths) == 0 {
		paths = []string{"."}
	}
	locate := discover.Locate
	if options.Change != (Change{}) {
		locate = discover.LocateEvenIfGone
	}
	workspace, err := locate(options.Dir, paths)
	if err != nil {
		return nil, err
	}
	configured, err := readConfig(workspace, options.Config)
	if err != nil {
		return nil, err
	}
	if err := configured.FindCharts(workspace.Tree()); err != nil {
		return nil, err
	}
	settings := options.Settings.Over(configured, options.Given)
	settings.Base, settings.Ignored = workspace.Base, settings.Ignore.Except(workspace.Paths)
	return &Setup{workspace, settings}, nil
}

func readConfig(workspace *discover.Workspace, named string) (*config.Settings, error) {
	if named != "" {
		return config.Read(named, ".")
	}
	roots := workspace.Roots
	if len(roots) == 0 {
		roots = []string{"."}
	}
	has := func(root, name string) bool {
		_, err := os.Lstat(filepath.Join(workspace.Base, filepath.FromSlash(root), name))
		return err == nil
	}
	for _, root := range roots {
		if !has(root, discover.ConfigFile) && has(root, misnamedConfigFile) {
			return nil, fmt.Errorf("%s would not be read: rename it to %s", workspace.Shown(path.Join(root, misnamedConfigFile)), discover.ConfigFile)
		}
	}
	roots = slices.DeleteFunc(slices.Clone(roots), func(root string) bool { return !has(root, discover.ConfigFile) })
	switch len(roots) {
	case 0:
		return &config.Settings{}, nil
	case 1:
		return config.Read(fromProcess(filepath.Join(workspace.Base, filepath.FromSlash(roots[0]), discover.ConfigFile)), roots[0])
	}
	return nil, fmt.Errorf("both %s and %s apply to these paths: check them in separate runs, or choose one with --config",
		workspace.Shown(path.Join(roots[0], discover.ConfigFile)), workspace.Shown(path.Join(roots[1], discover.ConfigFile)))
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
