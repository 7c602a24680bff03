package report

import (
	"fmt"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
)

// Coverage says how much of the input could be checked.
type Coverage struct {
	// Validated and WithoutSchema count objects.
	Validated     int `json:"validated"`
	WithoutSchema int `json:"withoutSchema"`
	// Builds counts every kustomization, chart and release, remote ones included.
	Builds            int `json:"builds"`
	BuildsNotRendered int `json:"buildsNotRendered"`
	BuildsInPart      int `json:"buildsInPart"`
}

// CountObject adds one object.
func (c *Coverage) CountObject(validated bool) {
	if validated {
		c.Validated++
	} else {
		c.WithoutSchema++
	}
}

// CountBuild adds one build.
func (c *Coverage) CountBuild(rendering object.Rendering) {
	c.Builds++
	switch rendering {
	case object.NotRendered:
		c.BuildsNotRendered++
	case object.RenderedInPart:
		c.BuildsInPart++
	case object.Rendered:
	}
}

// gaps says what was not checked, and what to do about it. It is empty if all was.
func (c Coverage) gaps() string {
	var gaps []string
	if c.WithoutSchema > 0 {
		gaps = append(gaps, "the fields of "+count(c.WithoutSchema, "object")+" with no schema (--crds takes their CRDs)")
	}
	var builds []string
	if c.BuildsNotRendered > 0 {
		builds = append(builds, fmt.Sprintf("%d not rendered", c.BuildsNotRendered))
	}
	if c.BuildsInPart > 0 {
		builds = append(builds, fmt.Sprintf("%d rendered in part", c.BuildsInPart))
	}
	if len(builds) > 0 {
		gaps = append(gaps, "of "+count(c.Builds, "build")+", "+strings.Join(builds, " and ")+" (--notes says what each needs)")
	}
	if len(gaps) == 0 {
		return ""
	}
	return "Not checked: " + strings.Join(gaps, "; ") + "."
}

// Unfetched counts what the input refers to and the cache lacks.
type Unfetched struct{ Sources, Schemas int }

// advice is empty if a fetch would bring nothing.
func (u Unfetched) advice() string {
	missing := counted(tally{u.Sources, "remote source"}, tally{u.Schemas, "schema"})
	if len(missing) == 0 {
		return ""
	}
	return "Run `klint fetch` to download " + strings.Join(missing, " and ") + "."
}
