package load

import (
	"context"
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/load/kustomize"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
	"github.com/klint-dev/klint/analyzer/internal/standing"
)

// catalog knows the builds of a tree.
type catalog struct {
	*readers
	request Request
	builds  []*entry
	// mentions holds the answers of SetupFileWith.
	mentions build.Memo[string]
	// plain are the files that no build claims.
	plain []*file
	// claimed holds the files that kustomizations name or that are given as values, and charts the charts' folders.
	claimed, charts map[string]bool
	// switchedOff holds why a path is left out on purpose, as by a comment in a kustomization.
	switchedOff map[string]string
	// roots are the builds and plain files that no deployer replaces. Their deploys lead to all other builds.
	roots []*entry
	// deployed holds each render of a deployer's build, which several clusters may share.
	deployed build.Memo[*object.Unit]
}

// entry is one build, or with no Plan a file that holds deployers.
type entry struct {
	*build.Plan
	// replacedWith is the file by which a deployer takes the build's place. It is empty for a deployer's own build.
	replacedWith string
	// identity tells the builds of deployers apart. It is empty for any other.
	identity string
	// deployerFiles gave its deployer the values that it has.
	deployerFiles []string
	standing      object.Standing
	// deploys are the builds of the deployers that it holds.
	deploys []*entry
	// file is set for a plain file.
	file *file
	// deployer made the build, and holder is the first entry that holds it. Both are nil for a root.
	deployer *object.Object
	holder   *entry
	// bootstrap is set for a root that applies itself, to the build that does so. The root then is no unit.
	bootstrap *entry
	cluster   object.Destination
	// releases are those of its deploys that a helmfile, Terraform or Pulumi installs.
	releases []*entry
	// mayApply holds patterns, for value.MayBecome, of the folders that its ApplicationSets may apply beyond those.
	mayApply []string
	// served stands for the APIs that its remote charts were told of.
	served string
	// unit is nil until it is rendered.
	unit *object.Unit
}

// reads reports whether the build depends on a path that fits.
func (e *entry) reads(fits func(name string) bool) bool {
	return slices.ContainsFunc(slices.Concat(e.Files, e.Absent, e.deployerFiles), fits)
}

// newCatalog reads every kustomization and lists every chart, since most files get their role from one.
func newCatalog(ctx context.Context, request Request, from *readers, files []string) (*catalog, error) {
	from.Files = files
	c := &catalog{readers: from, request: request, claimed: map[string]bool{}, charts: map[string]bool{}, switchedOff: map[string]string{}}
	var charts, overlays []string
	for _, name := range files {
		if path.Base(name) == helm.FileName {
			c.charts[path.Dir(name)] = true
		}
	}
	for _, name := range files {
		switch dir := path.Dir(name); {
		case path.Base(name) == helm.FileName && !c.inChart(dir):
			charts = append(charts, dir)
		case kustomize.IsFileName(name) && !c.inChart(name) && !slices.Contains(overlays[max(0, len(overlays)-2):], dir):
			overlays = append(overlays, dir)
		}
	}
	if len(charts)+len(overlays) > 0 && request.Host.Warm != nil {
		request.Host.Warm()
	}
	if _, err := parallel.Map(ctx, overlays, c.Kustomize.Has); err != nil {
		return nil, err
	}
	leaves, claimed := c.Kustomize.Leaves(overlays)
	for _, name := range claimed {
		c.claimed[name] = true
	}
	for _, dir := range overlays {
		for _, name := range c.Kustomize.SwitchedOff(dir) {
			c.switchedOff[name] = standing.CommentedOut
		}
	}
	for _, plan := range leaves {
		if c.isPostRenderer(plan) {
			continue
		}
		c.builds = append(c.builds, &entry{Plan: plan, replacedWith: c.Kustomize.File(plan.Dir)})
	}
	return c, c.addCharts(ctx, charts)
}

// chartsAbove yields each chart that a path lies in, with the path from there.
func (c *catalog) chartsAbove(name string) iter.Seq2[string, string] {
	return func(yield func(dir, inside string) bool) {
		for dir := name; len(c.charts) > 0 && dir != "."; {
			dir = path.Dir(dir)
			if c.charts[dir] && !yield(dir, strings.TrimPrefix(name, dir+"/")) {
				return
			}
		}
	}
}

// inChart reports whether a path is there for a chart above it. A test's input is not, if the user names it.
func (c *catalog) inChart(name string) bool {
	for dir, inside := range c.chartsAbove(name) {
		if c.Helm.Reads(dir, inside) || c.Helm.Owns(dir, inside) && (!c.request.names(name) || helm.IsExtraValuesFile(inside)) {
			return true
		}
	}
	return false
}

// isPostRenderer reports whether a kustomization in a chart's folder works on that chart's output, which is in no file yet.
func (c *catalog) isPostRenderer(plan *build.Plan) bool {
	for chart := range c.chartsAbove(path.Join(plan.Dir, "kustomization.yaml")) {
		return !inflates(plan, chart) && (len(plan.Absent) > 0 || slices.ContainsFunc(plan.Files, c.inChart))
	}
	return false
}

// owns reports whether a file is read only as a part of a build.
func (c *catalog) owns(name string) bool {
	return c.claimed[name] || (isManifestName(name) || isTemplateName(name) || c.request.names(name) && !worthOpening(name)) && c.inChart(name)
}

// unused lists the files that have a role in a build, where no build reads them.
func (c *catalog) unused() (skipped []finding.Skip) {
	used := map[string]bool{}
	for _, e := range c.builds {
		for _, name := range e.Files {
			used[name] = true
		}
	}
	for _, name := range c.Files {
		switch {
		case used[name] || !c.owns(name):
		case c.claimed[name]:
			skipped = append(skipped, finding.Skip{File: name, Reason: "part of no kustomization that is built"})
		default:
			skipped = append(skipped, finding.Skip{File: name, Reason: "in a chart, but part of no render"})
		}
	}
	return skipped
}

// loadOnce gives each cluster a unit of its own from one render.
func (c *catalog) loadOnce(ctx context.Context, e *entry) *object.Unit {
	if e.deployer == nil {
		return c.loadBuild(ctx, e)
	}
	return c.deployed.Get(e.identity+e.served, func() *object.Unit { return c.loadBuild(ctx, e) }).Clone()
}

// render loads the builds that are not loaded yet, in parallel.
func (c *catalog) render(ctx context.Context, builds []*entry) error {
	builds = slices.DeleteFunc(slices.Clone(builds), func(e *entry) bool { return e.unit != nil })
	c.request.Host.progress(len(builds), 0)
	_, err := parallel.Map(ctx, builds, func(e *entry) struct{} {
		e.served = c.servedTo(e)
		e.unit = c.loadOnce(ctx, e)
		e.unit.Cluster = e.cluster
		e.unit.Deployer = e.deployer
		e.unit.OtherInputs = slices.Concat(e.Absent, e.deployerFiles)
		findKubeconfigs(e.unit)
		c.request.Host.progress(0, 1)
		return struct{}{}
	})
	return err
}
