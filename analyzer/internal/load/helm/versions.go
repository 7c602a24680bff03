package helm

import (
	"fmt"
	"slices"

	"github.com/Masterminds/semver/v3"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var servedAPIs lazy.Map[kinds.Version, []string]

// apiVersionsOf answers as a cluster would. Helm's own list for offline use has removed versions, and no kinds.
func apiVersionsOf(version kinds.Version) []string {
	return servedAPIs.Get(version, func() (served []string) {
		for _, api := range version.Served() {
			served = append(served, api.APIVersion, api.APIVersion+"/"+api.Kind)
		}
		slices.Sort(served)
		return slices.Compact(served)
	})
}

// target is the version of the cluster.
func (r *release) target() kinds.Version {
	if r.second&object.GuessedVersion != 0 {
		return kinds.SecondGuess
	}
	version, err := kinds.ParseVersion(r.Settings.KubernetesVersion)
	if err != nil {
		return kinds.Newest
	}
	return version
}

// kubeVersion is the version that templates see.
func (r *release) kubeVersion() *semver.Version {
	if stated, err := semver.NewVersion(r.KubeVersion); err == nil {
		return stated
	}
	return semver.New(1, uint64(r.target().Minor()), 0, "", "")
}

// lastPatch is higher than that of any release of Kubernetes so far.
const lastPatch = 30

// checkKubeVersion reports a chart that Helm refuses to install on the target. Only the top chart's range counts.
func (r *release) checkKubeVersion() []finding.Finding {
	written := r.root(r.chart.files[FileName]).Get("kubeVersion")
	allowed, err := semver.NewConstraint(written.Text())
	if written.Text() == "" || err != nil {
		return nil
	}
	version := r.kubeVersion()
	// The target says nothing of the cluster's patch release, so any will do.
	for patch := range uint64(lastPatch) {
		if allowed.Check(semver.New(version.Major(), version.Minor(), patch, "", "")) {
			return nil
		}
	}
	return []finding.Finding{build.Failure(written.Span(),
		fmt.Sprintf("the chart asks for Kubernetes %q, so Helm refuses it on %d.%d", written, version.Major(), version.Minor()),
		"Widen the range, or set --kubernetes-version to the cluster's version.")}
}

// checkDependencyVersion reports a file:// dependency whose chart has a version that its entry excludes.
func checkDependencyVersion(entry, metadata *value.Node) []finding.Finding {
	wanted, actual := entry.Get("version"), metadata.Get("version")
	allowed, rangeErr := semver.NewConstraint(wanted.Text())
	version, versionErr := semver.NewVersion(actual.Text())
	if wanted.Text() == "" || rangeErr != nil || versionErr != nil || allowed.Check(version) {
		return nil
	}
	fault := build.Failure(wanted.Span(),
		fmt.Sprintf("the dependency %q is at version %s, not %q, so `helm dependency build` fails", entry.Get("name"), actual, wanted),
		"Ask for the version that the dependency has, or for a range that holds it.")
	fault.Related = []source.Related{{Message: "the version of the dependency", At: actual.Span()}}
	return []finding.Finding{fault}
}
