package load

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// addCharts plans each chart in each way that it is installed.
func (c *catalog) addCharts(ctx context.Context, dirs []string) error {
	flagged, err := c.flaggedValues()
	if err != nil {
		return err
	}
	dirs = c.Helm.Installable(dirs)
	charts := c.configuredCharts(dirs)
	for _, configured := range charts {
		if !slices.Contains(dirs, configured.Path) && c.Helm.Has(configured.Path) {
			dirs = append(dirs, configured.Path)
		}
	}
	var installs []helm.Install
	for _, dir := range dirs {
		installs = append(installs, c.installs(dir, charts, flagged)...)
	}
	// A kustomization's helmCharts take the place of the bare chart.
	installs = slices.DeleteFunc(installs, func(install helm.Install) bool {
		return len(install.Values) == 0 && slices.ContainsFunc(c.builds, func(e *entry) bool { return inflates(e.Plan, install.Dir) })
	})
	installs = append(installs, c.installsBeside(installs)...)
	for _, install := range installs {
		for _, values := range install.Values {
			c.claimed[values.File] = true
		}
	}
	entries, err := parallel.Map(ctx, installs, func(install helm.Install) *entry {
		e := &entry{Plan: c.Helm.Plan(install)}
		c.failForAbsentValues(e.Plan, install, charts)
		// What the user asked for is rendered even if a deployer installs the chart too.
		if len(install.Values) == 0 {
			e.replacedWith = path.Join(install.Dir, helm.FileName)
		} else if install.Role != helm.Installed {
			e.replacedWith = install.Values[0].File
		}
		return e
	})
	c.builds = append(c.builds, entries...)
	return err
}

// inflates reports whether a kustomization's build renders the chart in a folder.
func inflates(plan *build.Plan, chart string) bool {
	_, found := slices.BinarySearch(plan.Files, path.Join(chart, helm.FileName))
	return found
}

// failForAbsentValues makes a plan fail at the line where the configuration names a values file that is not there.
func (c *catalog) failForAbsentValues(plan *build.Plan, install helm.Install, charts []config.Chart) {
	for _, chart := range charts {
		for _, values := range install.Values {
			at, configured := chart.ValuesAt[values.File]
			if !configured || chart.Path != install.Dir {
				continue
			}
			if _, _, err := c.Find(".", values.File); !errors.Is(err, fs.ErrNotExist) {
				continue
			}
			fault := build.Failure(at,
				fmt.Sprintf("the values file %q does not exist, so the chart cannot be rendered", values.File),
				"Correct the path, add the file, or remove the entry.")
			if c.LeftOut(values.File) {
				fault = build.Undecided(at,
					fmt.Sprintf("the chart was not checked, as its values file %q is not in this checkout", values.File),
					"Add the file to the checkout, or remove the entry.")
			}
			plan.Fill = func(_ context.Context, unit *object.Unit) { unit.Faults = append(unit.Faults, fault) }
			return
		}
	}
}

func (c *catalog) installs(dir string, charts []config.Chart, flagged []helm.Values) (installs []helm.Install) {
	configured := slices.DeleteFunc(slices.Clone(charts), func(chart config.Chart) bool { return chart.Path != dir })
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
	// An extra values file that the user names may be only one of several that are passed together.
	for _, name := range c.request.Paths {
		_, isFile := slices.BinarySearch(c.Files, name)
		inside := strings.TrimPrefix(name, dir+"/")
		_, isRenderedAnyway := helm.RoleOf(inside)
		if isFile && !used[name] && tree.Within(name, dir) && helm.IsExtraValuesFile(inside) && !isRenderedAnyway {
			add(configured[0], []string{name}, false)
		}
	}
	return installs
}

// installsBeside gives the charts each values file beside them that nothing else names.
func (c *catalog) installsBeside(installs []helm.Install) (beside []helm.Install) {
	named := map[string]bool{}
	first := map[string]helm.Install{}
	for _, install := range slices.Backward(installs) {
		first[install.Dir] = install
		for _, values := range install.Values {
			named[values.File] = true
		}
	}
	for _, name := range c.Files {
		for dir, inside := range c.chartsAbove(name) {
			role, isValues := helm.RoleOf(inside)
			chart, isInstalled := first[dir]
			if isValues && isInstalled && !named[name] && !c.claimed[name] && c.mayBeValues(name) {
				beside = append(beside, helm.Install{
					Name: dir + " with " + name, Dir: dir, Release: chart.Release, Namespace: chart.Namespace,
					Values: []helm.Values{{File: name}}, Whole: role == helm.Tested, Role: role,
				})
			}
		}
	}
	return beside
}

// mayBeValues is false for a file that Helm is not given as it lies: an empty or encrypted one, an object, or a template.
func (c *catalog) mayBeValues(name string) bool {
	text, err := c.Text(name)
	documents := c.Documents(name)
	if err != nil || !build.IsText(text) || len(documents) == 0 {
		return false
	}
	root := documents[0].Root
	if root == nil {
		return !manifest.IsTemplate(documents)
	}
	isObject := root.Get("apiVersion") != nil && root.Get("kind") != nil
	return root.Kind() == value.Map && root.Get("sops") == nil && !isObject && !documents[0].Braces
}

// flaggedValues finds the files of --values. One that the tree holds is read from there, so that
// each side of a change has its own.
func (c *catalog) flaggedValues() (flagged []helm.Values, err error) {
	for _, given := range c.Settings.Values {
		name := c.Settings.Files.Name(given)
		if resolved, info, err := c.Find(".", name); err == nil && !info.IsDir() {
			flagged = append(flagged, helm.Values{File: resolved})
			continue
		}
		raw, err := c.Settings.Files.Read(given, source.MaxDocumentBytes)
		if err != nil {
			return nil, fmt.Errorf("cannot read the values file %q: %w", given, errors.Unwrap(err))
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
