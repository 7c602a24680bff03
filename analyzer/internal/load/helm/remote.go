package helm

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/remote"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// OpenChart returns the copy of a remote chart, and the chart's folder in it. An error reads on from the chart's name.
func (r *Reader) OpenChart(from remote.Source) (copied build.Copy, dir string, err error) {
	if copied, err = r.Open(from); err == nil && from.Kind == remote.File {
		copied, err = r.Unpack(copied)
	}
	if err != nil {
		return copied, "", err
	}
	dir, err = r.ChartIn(copied)
	return copied, dir, err
}

// ChartIn finds the chart that a copy is. An OCI artifact holds it in its one folder.
func (r *Reader) ChartIn(copied build.Copy) (dir string, err error) {
	dir = copied.Dir
	if entries, _ := r.Tree.ReadDir(dir); len(entries) == 1 && entries[0].IsDir() {
		dir = path.Join(dir, entries[0].Name())
	}
	if !r.Has(dir) {
		return "", errors.New("has a copy with no " + FileName)
	}
	return dir, nil
}

// dependencySource names what `helm dependency build` would download for an entry of the chart at a prefix.
func (r *Reader) dependencySource(c *chart, prefix string, entry *value.Node) (remote.Source, bool) {
	name := entry.Get("name").Text()
	repository := entry.Get("repository").Text()
	version := entry.Get("version").Text()
	allowed, rangeErr := semver.NewConstraint(cmp.Or(version, "*"))
	lock := r.root(cmp.Or(c.files[prefix+"Chart.lock"], c.files[prefix+"requirements.lock"]))
	for locked := range lock.Get("dependencies").Items() {
		chosen, err := semver.NewVersion(locked.Get("version").Text())
		isSame := locked.Get("name").Text() == name && locked.Get("repository").Text() == repository
		if isSame && rangeErr == nil && err == nil && allowed.Check(chosen) {
			version = chosen.Original()
			break
		}
	}
	if strings.HasPrefix(repository, "@") || strings.HasPrefix(repository, "alias:") {
		// A fetch looks the name up among the user's own Helm repositories.
		return remote.Source{Kind: remote.Chart, URL: repository + "/" + name, Version: version}, name != ""
	}
	return build.ChartSource(repository, name, version)
}

// addRemoteDependency puts the copy of a dependency among the chart's files, as if it lay in charts/.
func (r *Reader) addRemoteDependency(c *chart, from remote.Source, name *value.Node, prefix string, above []string) error {
	c.reachesOut = true
	copied, dir, err := r.OpenChart(from)
	if err != nil {
		return err
	}
	if slices.Contains(above, dir) {
		return errors.New("depends on itself")
	}
	c.fetched = append(c.fetched, copied.Named(name.Span()))
	c.otherFiles = append(c.otherFiles, copied.Files()...)
	if copied.IsVendored {
		c.anyVersion = append(c.anyVersion, name.Text())
	}
	r.addChart(c, dir, fmt.Sprintf("%scharts/%s-remote-%d/", prefix, path.Base(name.Text()), len(c.fetched)), above)
	return nil
}
