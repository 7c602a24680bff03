package helm

import (
	"regexp"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
)

// Whoever turns a branch on also gives the values that go with it. This file tells the faults that only lack one of those.

// hasGap is a text that was joined with an empty value, such as a host without its domain.
var hasGap = lazy.Regexp(`^[.:@-]|[.:@/-]$|\.\.`)

// hasPortInOtherBranch reports whether a rendered template would declare a port's name if a further switch were on.
func (r *release) hasPortInOtherBranch(found finding.Finding, outputs []render.Output) bool {
	port, _ := found.Root.Find(found.Path.Exact)
	if port.Str() == "" {
		return false
	}
	declaration, err := regexp.Compile(`(?m)\bname: *["']?` + regexp.QuoteMeta(port.Str()) + `["']?\s*$`)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(outputs, func(output render.Output) bool {
		if !portList().MatchString(output.Text) || declaration.MatchString(output.Text) {
			return false
		}
		for file := range r.chart.outline().Needs[output.Source] {
			if declaration.MatchString(r.parsed(r.chart.files[file]).text) {
				return true
			}
		}
		return false
	})
}

// portList is in the text of a Service or a workload.
var portList = lazy.Regexp(`\b(ports|containers):`)
