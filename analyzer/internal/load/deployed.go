package load

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/deployer"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// applyDeployers puts each deployer's build in the place of the bare folder's, and returns the plain
// files that no deployer applies. It takes two rounds. The first follows the deployers of every bare build
// and file, to learn which of those are roots. The second starts at the roots alone, so that each deployer
// counts as it is built, in its cluster.
func (c *catalog) applyDeployers(ctx context.Context, files []*file, releaseHolders []*entry) ([]*file, error) {
	bare := slices.Concat(c.builds, releaseHolders)
	for _, f := range files {
		if slices.ContainsFunc(f.manifest.Objects, deployer.Is) {
			bare = append(bare, &entry{replacedWith: f.name, file: f})
		}
	}
	if err := c.newDescent(true).run(ctx, bare); err != nil {
		return nil, err
	}
	roots := chooseRoots(bare)
	giveClusters(roots)
	if err := c.newDescent(false).run(ctx, roots); err != nil {
		return nil, err
	}
	live := reachedFrom(roots...)
	c.roots = roots
	// A bare build is dropped only if a deployer does apply it, whatever the first round expected.
	isRoot := map[*entry]bool{}
	for _, e := range roots {
		isRoot[e] = true
	}
	c.builds = slices.DeleteFunc(slices.Clone(bare), func(e *entry) bool {
		mayGiveWay := !isRoot[e] || e.bootstrap != nil
		return e.Plan == nil || mayGiveWay && live.applied[e.replacedWith]
	})
	for _, e := range c.builds {
		if !isRoot[e] {
			e.deploys = nil
		}
	}
	c.builds = append(c.builds, live.builds...)
	slices.SortStableFunc(c.builds, func(a, b *entry) int { return strings.Compare(a.Name, b.Name) })
	return slices.DeleteFunc(files, func(f *file) bool { return len(f.units) == 0 && live.applied[f.name] }), nil
}

// objects are those of the build or of the plain file. A build has none until it is rendered.
func (e *entry) objects() []*object.Object {
	switch {
	case e.file != nil:
		return e.file.manifest.Objects
	case e.unit != nil:
		return e.unit.Objects
	}
	return nil
}

// record tells a holder of the sources that its deployers name and that are not rendered, and of what they generate.
func (e *entry) record(result deployer.Result) {
	if e.file != nil {
		e.file.creators = append(e.file.creators, result.Creators...)
		e.file.generated = append(e.file.generated, result.Generated...)
		e.file.manifest.Faults = append(slices.Clip(e.file.manifest.Faults), result.Faults...)
		return
	}
	e.unit.PossibleCreators = append(e.unit.PossibleCreators, result.Creators...)
	e.unit.Generated = append(e.unit.Generated, result.Generated...)
	e.unit.Faults = append(e.unit.Faults, result.Faults...)
}

// deployedEntry makes the entry for the nth plan of a deployer.
func deployedEntry(plan *build.Plan, nth int, o *object.Object, holder *entry) *entry {
	e := &entry{Plan: plan, deployer: o, holder: holder, cluster: plan.Cluster, deployerFiles: deployerFiles(o, plan.Settings)}
	// Clusters often repeat one deployer, each with a ConfigMap of its own.
	identity := []string{
		plan.Name, plan.Variant, strconv.Itoa(nth), strconv.FormatBool(holder.isProvisional()),
		o.ID(), o.Span().String(), build.JSON(o.Get("spec")),
	}
	for _, settings := range plan.Settings {
		identity = append(identity, build.JSON(settings))
	}
	e.identity = strings.Join(slices.Concat(identity, plan.Files, e.deployerFiles), "\x00")
	return e
}

func (e *entry) isProvisional() bool { return e.Plan != nil && e.Provisional }

// deployerFiles lists the files that gave a deployer and its settings their values.
func deployerFiles(o *object.Object, settings []*value.Node) (files []string) {
	if o.Unit != nil && o.Unit.Format == object.Helm {
		// A template can make a value of any file of its chart.
		files = slices.Concat(o.Unit.Files, o.Unit.OtherInputs)
	}
	add := func(name string) {
		if name != "" && !slices.Contains(files, name) {
			files = append(files, name)
		}
	}
	for _, root := range append(slices.Clip(settings), o.Root) {
		root.Walk(func(node *value.Node) bool {
			if origin := node.Origin(); origin != nil {
				add(origin.File)
				if origin.Also != nil {
					add(origin.Also.At.File())
				}
			}
			return true
		})
	}
	return files
}

// mayHoldDeployer spares the render of a bare build that a deployer is about to replace.
func (c *catalog) mayHoldDeployer(e *entry) bool {
	return slices.ContainsFunc(e.Files, func(name string) bool {
		return c.leads.Get(name, func() bool { return deployer.MayLead(c.decoded(name)) })
	})
}

// requireNamespaces reports the objects that a deployer with no default namespace cannot apply.
// That needs the CRDs of all units, which tell the scope of custom resources.
func (c *catalog) requireNamespaces(units []*object.Unit, givenCRDs []*object.Object) {
	namespaced := deployer.NamespacedKinds{}
	namespaced.Add(givenCRDs)
	for _, unit := range units {
		namespaced.Add(unit.Objects)
	}
	for _, e := range c.builds {
		if e.NeedsNamespaces && e.unit != nil {
			e.unit.Faults = append(e.unit.Faults, namespaced.WithoutNamespace(e.unit)...)
		}
	}
}

// deployment is the builds that some holders lead to, with the files that those apply.
type deployment struct {
	builds  []*entry
	has     map[*entry]bool
	applied map[string]bool
}

func reachedFrom(holders ...*entry) *deployment {
	d := &deployment{has: map[*entry]bool{}, applied: map[string]bool{}}
	for _, holder := range holders {
		d.addDeployed(holder)
	}
	return d
}

func (d *deployment) addDeployed(holder *entry) {
	for _, e := range holder.deploys {
		if d.has[e] {
			continue
		}
		d.builds = append(d.builds, e)
		d.has[e] = true
		for _, name := range e.Files {
			d.applied[name] = true
		}
		d.addDeployed(e)
	}
}

// chooseRoots keeps the bare builds and files that no deployer replaces. A bare build's deployers
// count only if it does, since a deployer that applies it may change them.
func chooseRoots(bare []*entry) (roots []*entry) {
	anywhere, live := reachedFrom(bare...), reachedFrom()
	isRoot := map[*entry]bool{}
	keep := func(e *entry) {
		roots = append(roots, e)
		isRoot[e] = true
		live.addDeployed(e)
	}
	isLeft := func(e *entry) bool { return !isRoot[e] && !live.applied[e.replacedWith] }
	for _, e := range bare {
		if !anywhere.applied[e.replacedWith] {
			keep(e)
		}
	}
	// Flux's own folder is applied by a deployer that lies in it. Of several such, one may reach the others.
	reach := map[*entry]*deployment{}
	var selfApplying []*entry
	for _, e := range bare {
		if isLeft(e) && len(e.deploys) > 0 {
			reach[e] = reachedFrom(e)
			if reach[e].applied[e.replacedWith] {
				selfApplying = append(selfApplying, e)
			}
		}
	}
	slices.SortStableFunc(selfApplying, func(a, b *entry) int { return len(reach[b].applied) - len(reach[a].applied) })
	for _, e := range selfApplying {
		if isLeft(e) {
			e.bootstrap = bootstrapOf(e)
			keep(e)
		}
	}
	for _, e := range bare {
		if isLeft(e) {
			keep(e)
		}
	}
	return roots
}

// bootstrapOf finds the build by which a holder's own deployers come to apply the holder.
func bootstrapOf(holder *entry) *entry {
	appliesHolder := func(e *entry) bool { return slices.Contains(e.Files, holder.replacedWith) }
	i := slices.IndexFunc(holder.deploys, appliesHolder)
	if i < 0 {
		i = slices.IndexFunc(holder.deploys, func(e *entry) bool { return reachedFrom(e).applied[holder.replacedWith] })
	}
	return holder.deploys[i]
}
