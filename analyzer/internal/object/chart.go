package object

import (
	"context"

	"github.com/klint-dev/klint/analyzer/internal/digest"
	"github.com/klint-dev/klint/analyzer/internal/finding"
)

// ChartRelease is a chart as one build installs it. Its functions cost too much to call while loading, and their results are cached.
type ChartRelease struct {
	// Name is empty if it is a guess.
	Name string
	// Chart is the chart's folder, and ValuesFiles are the files in which its given values stand.
	Chart       string
	ValuesFiles []string
	// Given stands for the values that are in no file of their own.
	Given digest.Sum
	// CheckValues finds the faults of the values that it is given.
	CheckValues func() []finding.Finding
	// Excuses reports whether this release shows that a finding on the values of any release is none.
	// SameChart means that the finding is of this chart.
	Excuses func(found finding.Finding, sameChart bool) bool
	// Source is nil unless the chart's source is the user's own.
	Source *ChartSource
}

// ChartSource checks a chart itself, on top of the values of one release.
type ChartSource struct {
	// Rank is lowest for the release that suits this best.
	Rank int
	// Digest stands for all that Examine reads.
	Digest func() digest.Sum
	// Examine checks the chart's own values, and explores its branches. Judge gives the findings of a render.
	Examine func(ctx context.Context, judge func(*Unit) []finding.Finding) Examination
}

// Examination is what the check of a chart itself found.
type Examination struct {
	// OfValues are about the chart's defaults, and Explored only show with made-up values.
	OfValues, Explored []finding.Finding
	// IsCutShort means that the bound on renders left branches unexplored.
	IsCutShort bool
}
