package load

import (
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// configuredCharts returns the entries of charts with their patterns filled in. Installable are the folders that a pattern may match.
func (c *catalog) configuredCharts(installable []string) (charts []config.Chart) {
	for _, written := range c.Settings.Charts {
		dirs := []string{written.Path}
		if config.IsPattern(written.Path) && !c.Helm.Has(written.Path) {
			dirs = matching(written.Path, installable)
		}
		for _, dir := range dirs {
			chart := written
			chart.Path = dir
			chart.Values = nil
			// A file in another of the entry's charts is that chart's own.
			isOthers := func(name string) bool {
				return !tree.Within(name, dir) && slices.ContainsFunc(dirs, func(other string) bool { return tree.Within(name, other) })
			}
			for _, set := range written.Values {
				chart.Values = append(chart.Values, c.valueSets(set, isOthers)...)
			}
			charts = append(charts, chart)
		}
	}
	return charts
}

// valueSets makes one installation of each file that a pattern matches. A pattern that matches none stays, and is reported as absent.
func (c *catalog) valueSets(written []string, isOthers func(name string) bool) [][]string {
	sets := [][]string{nil}
	for _, entry := range written {
		files := []string{entry}
		if config.IsPattern(entry) && c.isAbsent(entry) {
			if matches := matching(entry, c.Files); len(matches) > 0 {
				files = slices.DeleteFunc(matches, isOthers)
			}
		}
		var longer [][]string
		for _, set := range sets {
			for _, name := range files {
				longer = append(longer, append(slices.Clip(set), name))
			}
		}
		sets = longer
	}
	return sets
}

func matching(pattern string, names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !doublestar.MatchUnvalidated(pattern, name) })
}
