// Package standing is the one place that says whether something is applied as it lies: deployed, presumed or parked.
// It goes by what the input shows of its own use: deployers, kustomizations, scripts and test harnesses.
package standing

import (
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
)

// Subject is a build, or a plain file that is part of none.
type Subject struct {
	// Path is a build's folder, or the file.
	Path    string
	IsBuild bool
	// Folders are those of the kustomizations and charts that a build is made of.
	Folders []string
	// OfDeployer marks a build that a deployer asks for.
	OfDeployer bool
	// AppliesItself marks what its own deployers apply, such as the folder that `flux bootstrap` writes.
	AppliesItself bool
	// Deploys are the builds of the deployers that it holds.
	Deploys []*Subject
	// MayDeploy are further folders, with placeholders, where such a deployer's path is only known in part.
	MayDeploy []string
	// Against is what a reader saw that speaks against applying it as it lies, or empty.
	Against string

	// Standing is the result.
	Standing object.Standing
}

// Evidence is what the input says beside its subjects.
type Evidence struct {
	// Declared reports whether the configuration says that a path is deployed.
	Declared   func(name string) bool
	Automation *Automation
}

// The reasons for which something is parked. Each completes "parked, as ...".
const (
	Unlisted     = "no kustomization lists it"
	CommentedOut = "its kustomization lists it only in a comment"
	Incomplete   = "most of the files that it lists are absent, so something must put them there"
	Patch        = "it is a patch"
	Unreached    = "no deployer reaches it, while they reach the folders beside it"
	teaching     = "it is teaching material"
)

// Decide gives each subject its standing.
func Decide(subjects []*Subject, evidence Evidence) {
	for _, s := range subjects {
		s.Standing = evidence.ownStanding(s)
	}
	roots := rootsAmong(subjects)
	parkUnreachedRoots(roots)
	deployed := reachOf(roots)
	for _, s := range subjects {
		switch {
		case deployed.builds[s]:
			s.Standing = object.Standing{Level: object.Deployed}
		case deployed.passesBy(s):
			s.Standing = object.ParkedAs(Unreached)
		}
	}
}

// ownStanding is what holds for a subject unless deployers say otherwise.
func (e Evidence) ownStanding(s *Subject) object.Standing {
	switch script := e.Automation.rewriterOf(s); {
	case e.Declared(s.Path) || s.AppliesItself:
		return object.Standing{Level: object.Deployed}
	case s.Against != "":
		return object.ParkedAs(s.Against)
	case script != "":
		return object.ParkedAs(script + " copies or edits it first")
	case !s.IsBuild && isTeachingMaterial(s.Path):
		// An example that is a kustomization or a chart is meant to build.
		return object.ParkedAs(teaching)
	}
	return object.Standing{}
}

// teachingWords leave out "test" and "demo", which are often environments.
var teachingWords = []string{
	"example", "examples", "sample", "samples", "doc", "docs", "slides", "workshop", "workshops", "tutorial", "tutorials",
	"tests", "e2e", "testdata",
}

func isTeachingMaterial(file string) bool {
	for folder := range strings.SplitSeq(strings.ToLower(path.Dir(file)), "/") {
		// The last word says what a folder holds: compare invalid-examples and example-app.
		if slices.Contains(teachingWords, folder[strings.LastIndexAny(folder, "-_")+1:]) {
			return true
		}
	}
	return false
}
