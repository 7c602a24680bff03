// Package standing is the one place that says whether something is applied as it lies: deployed, presumed or parked.
// It goes by what the input shows of its own use: deployers, kustomizations, scripts and test harnesses.
package standing

import (
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
)

// Subject is a build, or a plain file that is part of none.
type Subject struct {
	// Path is a build's folder, or the file.
	Path    string
	IsBuild bool
	IsChart bool
	// IsAbsent marks a deployer's build whose path does not exist.
	IsAbsent bool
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

	isAppliedByScript bool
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
	NotInstalled = "its release is switched off"
	Patch        = "it is a patch"
	Backup       = "it is a backup of a cluster's deployers"
	Unreached    = "no deployer reaches it, while they reach the folders beside it"
	teaching     = "it is teaching material"
	ofParked     = "what applies it is probably not deployed"
	retired      = "its folder's name says that it is out of use"
)

// Decide gives each subject its standing.
func Decide(subjects []*Subject, evidence Evidence) {
	for _, s := range subjects {
		s.isAppliedByScript = evidence.Automation.applies(s)
		s.Standing = evidence.ownStanding(s)
	}
	roots := pick.Where(subjects, (*Subject).isRoot)
	parkUnreachedRoots(roots)
	deployed := reachOf(pick.Where(roots, func(root *Subject) bool { return root.Standing.Level != object.Parked }))
	// Such a root may be applied by hand or once it is filled in, so what only it reaches is not parked with it.
	possibly := reachOf(pick.Where(roots, func(root *Subject) bool { return root.Against == "" && folderKindOf(root) == "" }))
	for _, s := range subjects {
		switch {
		case deployed.builds[s]:
			s.Standing = object.Standing{Level: object.Deployed}
		case s.IsAbsent:
			s.Standing = object.ParkedAs(ofParked)
		case s.isRoot() || possibly.builds[s] && !deployed.folders[s.Path]:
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
	case s.isAppliedByScript && s.Against != Patch && s.Against != Incomplete:
		return object.Standing{}
	case s.Against != "":
		return object.ParkedAs(s.Against)
	case script != "":
		return object.ParkedAs(script + " copies or edits it first")
	case folderKindOf(s) != "":
		return object.ParkedAs(folderKindOf(s))
	}
	return object.Standing{}
}
