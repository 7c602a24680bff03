package helm

import (
	"cmp"
	"path"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
)

// otherNamespace is the second guess for a release's namespace.
const otherNamespace = "release-namespace"

// name is the release's. The second guess is the chart's own name, which is what most people choose.
func (r *release) name() string {
	if r.Release != "" || r.second&object.GuessedNames == 0 {
		return cmp.Or(r.Release, object.DefaultRelease)
	}
	return r.ownName()
}

func (r *release) ownName() string {
	own := r.root(r.chart.files[FileName]).Get("name").Str()
	return strings.ReplaceAll(strings.ToLower(cmp.Or(own, "release")), "_", "-")
}

func (r *release) guessesNamespace() bool { return r.Namespace == "" && r.Settings.Namespace == "" }

func (r *release) namespace() string {
	if r.guessesNamespace() && r.second&object.GuessedNames != 0 {
		return otherNamespace
	}
	return cmp.Or(r.Namespace, r.Settings.DefaultNamespace())
}

// guesses lists what klint makes up for this release, as far as that may change its output.
func (r *release) guesses() (used object.Guess) {
	if r.Release == "" || r.guessesNamespace() {
		used |= object.GuessedNames
	}
	if r.Settings.KubernetesVersion == "" && r.asksForVersion() {
		used |= object.GuessedVersion
	}
	return used
}

// asksForVersion takes it that a dependency in an archive does.
func (r *release) asksForVersion() bool {
	for inside, name := range r.chart.files {
		if path.Ext(inside) == ".tgz" {
			return true
		}
		if inside != FileName && !strings.Contains("/"+inside, "/templates/") {
			continue
		}
		if text, _ := r.Text(name); strings.Contains(text, "Capabilities") || strings.Contains(text, "kubeVersion") {
			return true
		}
	}
	return false
}
