// Package helmfile reads helmfiles as Helmfile does, once for each environment. It runs nothing that they name,
// and reads no environment variable: what would come from there is unknown.
package helmfile

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/gotemplate"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/load/kustomize"
	"github.com/klint-dev/klint/analyzer/internal/load/release"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// The limits that docs/helmfile.md states.
const (
	maxEnvironments = 100
	// maxLayers counts the helmfiles and bases that one environment reads, and maxNesting how deep they lie.
	maxLayers  = 1000
	maxNesting = 20
	// maxReleases counts those of all environments.
	maxReleases = 10_000
)

const defaultEnvironment = "default"

// Reader is safe for concurrent use.
type Reader struct {
	*build.Workspace
	Helm      *helm.Reader
	Kustomize *kustomize.Reader
}

// Helmfile is a helmfile with all that it includes, in all of its environments.
type Helmfile struct {
	// SwitchedOff holds the folders of the local charts whose releases are not installed.
	SwitchedOff []string
	// Patches are the files that releases merge into their charts' output.
	Patches  []string
	Name     string
	Releases []*Release
	// Faults are those of the helmfiles themselves.
	Faults []finding.Finding
	// Files are all that was read, sorted, and Absent the paths that were named in vain.
	Files, Absent []string
	// StateValues are those of each helmfile in each environment. A template may copy a password of theirs into a fault.
	StateValues []*value.Node
}

// Release is a release that one environment installs.
type Release struct {
	release.Release
	// ID is its namespace and name.
	ID string
	// Environment and KubeContext tell its cluster.
	Environment, KubeContext string
	// MakesMore means that a hook or a further chart may add objects.
	MakesMore bool
	// Build is nil unless what it installs is in the repository.
	Build *build.Plan
}

// Cluster is told by the environment and the context. With neither, it is wherever the kubeconfig points.
func (r *Release) Cluster() object.Destination {
	name := r.KubeContext
	if r.Environment != defaultEnvironment {
		name = strings.TrimSpace(r.Environment + " " + name)
	}
	if value.HasPlaceholder(name) {
		return object.Destination{}
	}
	return object.Destination{Name: name}
}

// Roots drops the helmfiles that another one includes. Of those that include each other, the first stays.
func Roots(all []*Helmfile) (roots []*Helmfile) {
	includes := func(outer, inner *Helmfile) bool {
		_, found := slices.BinarySearch(outer.Files, inner.Name)
		return found
	}
	for i, candidate := range all {
		isIncluded := slices.ContainsFunc(all[:i], func(other *Helmfile) bool { return includes(other, candidate) }) ||
			slices.ContainsFunc(all[i+1:], func(other *Helmfile) bool { return includes(other, candidate) && !includes(candidate, other) })
		if !isIncluded {
			roots = append(roots, candidate)
		}
	}
	return roots
}

// reading is the work on one root helmfile.
type reading struct {
	*Reader
	result        Helmfile
	files, absent map[string]bool
	// firstAt holds the first fault of each line, which stands for those of later environments too.
	firstAt map[string]finding.Finding
	// declared holds the environments of all the helmfiles.
	declared []string
	// hasStateValues is false if the state values can only come from the command line.
	hasStateValues bool
	// overLimit ends the work.
	overLimit bool
	budget    gotemplate.Budget
}

// Read reads a file for which Is holds.
func (r *Reader) Read(name string) *Helmfile {
	work := &reading{Reader: r, files: map[string]bool{}, absent: map[string]bool{}, firstAt: map[string]finding.Finding{}}
	// The environments are only known once the templates have run, so they first run for one whose name is unknown.
	survey := &environment{reading: work, name: gotemplate.Unknown, isSurvey: true}
	survey.readHelmfile(name, nil)
	if len(work.declared) == 0 {
		work.declared = []string{defaultEnvironment}
	}
	if len(work.declared) > maxEnvironments {
		work.passLimit(source.Start(name), fmt.Sprintf("declares more than %d environments", maxEnvironments))
	}
	// A fault that others share with the default is theirs, since the default may never be run.
	if i := slices.Index(work.declared, defaultEnvironment); i >= 0 {
		work.declared = append(slices.Delete(work.declared, i, i+1), defaultEnvironment)
	}
	for _, declared := range work.declared {
		(&environment{reading: work, name: declared}).readHelmfile(name, nil)
	}
	work.result.Name = name
	work.result.Files = slices.Sorted(maps.Keys(work.files))
	work.result.Absent = slices.Sorted(maps.Keys(work.absent))
	return &work.result
}

func (r *reading) passLimit(at source.Span, what string) {
	r.stop(finding.Finding{
		Rule: finding.InputLimit, Severity: finding.Error, At: at,
		Message: "the helmfile " + what + ", so the rest of it was not checked",
		Help:    "Split it into several helmfiles.",
	})
}

func (r *reading) stop(fault finding.Finding) {
	if !r.overLimit {
		r.result.Faults = append(r.result.Faults, fault)
	}
	r.overLimit = true
}

// environment is one run of Helmfile.
type environment struct {
	*reading
	name string
	// isSurvey means that the run only lists the environments.
	isSurvey bool
	// open holds the helmfiles and bases that are being read, outermost first, and layers counts all that have been.
	open   []string
	layers int
}

// readHelmfile reads one helmfile and those that it lists. Outer is the entry that lists it, if any.
func (e *environment) readHelmfile(name string, outer *state) {
	if e.overLimit {
		return
	}
	s := e.newState(name, outer)
	e.open = append(e.open, name)
	defer func() { e.open = e.open[:len(e.open)-1] }()
	s.spec = s.readLayers(name)
	declared := s.environments()
	if e.isSurvey {
		if len(declared) == 0 && s.spec.Get("releases").IsSet() {
			declared = []string{defaultEnvironment}
		}
		for _, name := range declared {
			if !slices.Contains(e.declared, name) && len(e.declared) <= maxEnvironments {
				e.declared = append(e.declared, name)
			}
		}
	}
	// Helmfile passes over the releases of a file that does not declare the environment.
	applies := slices.Contains(declared, e.name) || len(declared) == 0 && (e.name == defaultEnvironment || !s.spec.Get("releases").IsSet())
	s.isQuiet = e.isSurvey || !applies
	s.readNested()
	if s.isQuiet {
		return
	}
	e.result.StateValues = append(e.result.StateValues, s.values())
	s.readReleases()
	for _, fault := range s.faults {
		if first, isNew := s.once(fault); isNew {
			e.result.Faults = append(e.result.Faults, first)
		}
	}
}

// mayEnter reports whether a base or a nested helmfile can be read, and says why if not.
func (s *state) mayEnter(name string, at source.Span) bool {
	s.layers++
	switch {
	case slices.Contains(s.open, name):
		s.report(build.Failure(at, fmt.Sprintf("%s includes itself through this entry, so Helmfile never ends", path.Base(name)),
			"Remove the entry."))
		return false
	case len(s.open) >= maxNesting:
		s.passLimit(at, fmt.Sprintf("nests helmfiles and bases more than %d deep", maxNesting))
	case s.layers > maxLayers:
		s.passLimit(at, fmt.Sprintf("includes more than %d helmfiles and bases", maxLayers))
	}
	return !s.overLimit
}
