package load

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// addCharts plans each chart in each way that it is installed.
func (c *catalog) addCharts(ctx context.Context, dirs []string) error {
	flagged, err := c.flaggedValues()
	if err != nil {
		return err
	}
	dirs = c.Helm.Installable(dirs)
	for _, configured := range c.Settings.Charts {
		if !slices.Contains(dirs, configured.Path) && c.Helm.Has(configured.Path) {
			dirs = append(dirs, configured.Path)
		}
	}
	var installs []helm.Install
	for _, dir := range dirs {
		installs = append(installs, c.installs(dir, flagged)...)
	}
	for _, install := range installs {
		for _, values := range install.Values {
			c.claimed[values.File] = true
		}
	}
	entries, err := parallel.Map(ctx, installs, func(install helm.Install) *entry {
		e := &entry{Plan: c.Helm.Plan(install)}
		// What the user asked for is rendered even if a deployer installs the chart too.
		if len(install.Values) == 0 {
			e.replacedWith = path.Join(install.Dir, helm.FileName)
		}
		return e
	})
	c.builds = append(c.builds, entries...)
	return err
}

func (c *catalog) installs(dir string, flagged []helm.Values) (installs []helm.Install) {
	configured := slices.DeleteFunc(slices.Clone(c.Settings.Charts), func(chart config.Chart) bool { return chart.Path != dir })
	if len(configured) == 0 {
		configured = []config.Chart{{}}
	}
	used := map[string]bool{}
	add := func(chart config.Chart, files []string, whole bool) {
		install := helm.Install{Name: dir, Dir: dir, Release: chart.ReleaseName, Namespace: chart.Namespace, Whole: whole}
		for _, name := range files {
			install.Values = append(install.Values, helm.Values{File: name})
		}
		if len(files) > 0 {
			install.Name += " with " + strings.Join(files, " and ")
		}
		install.Values = append(install.Values, flagged...)
		for _, values := range install.Values {
			used[values.File] = true
		}
		installs = append(installs, install)
	}
	for _, chart := range configured {
		for _, files := range chart.Values {
			add(chart, files, len(files)+len(flagged) > 0)
		}
		if len(chart.Values) == 0 {
			add(chart, nil, len(flagged) > 0)
		}
	}
	// A spare values file that the user names may be only one of several that are passed together.
	for _, name := range c.request.Paths {
		if _, isFile := slices.BinarySearch(c.Files, name); isFile && !used[name] && tree.Within(name, dir) && helm.IsSpareValues(strings.TrimPrefix(name, dir+"/")) {
			add(configured[0], []string{name}, false)
		}
	}
	return installs
}

// flaggedValues finds the files of --values. One that the tree holds is read from there, so that
// each side of a change has its own.
func (c *catalog) flaggedValues() (flagged []helm.Values, err error) {
	for _, given := range c.Settings.Values {
		name := c.request.nameOf(given)
		if resolved, info, err := c.Find(".", name); err == nil && !info.IsDir() {
			flagged = append(flagged, helm.Values{File: resolved})
			continue
		}
		raw, err := tree.Read(os.DirFS(filepath.Dir(given)), filepath.Base(given), source.MaxDocumentBytes, 0)
		if err != nil {
			return nil, fmt.Errorf("cannot read the values file %q: %w", given, discover.Cause(err))
		}
		values := helm.Values{Text: raw}
		for _, document := range build.Parse(name, raw) {
			if values.Root = document.Root; values.Root == nil {
				fault := document.Faults[len(document.Faults)-1]
				return nil, fmt.Errorf("%s:%d: %s", given, fault.At.Line, fault.Message)
			}
		}
		flagged = append(flagged, values)
	}
	return flagged, nil
}

// nameOf is a path of the disk as the tree would name it. It starts with ".." if it lies outside.
func (r Request) nameOf(given string) string {
	absolute, _ := filepath.Abs(given)
	if folder, err := filepath.EvalSymlinks(filepath.Dir(absolute)); err == nil {
		absolute = filepath.Join(folder, filepath.Base(absolute))
	}
	if name, err := filepath.Rel(tree.Base(r.Tree), absolute); err == nil {
		return filepath.ToSlash(name)
	}
	return filepath.ToSlash(absolute)
}
