package load

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/deployer"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// maxDeployerDepth ends a chain of deployers that change each other on every round.
const maxDeployerDepth = 12

// followed is what some deployers apply.
type followed struct {
	builds []*entry
	// creators and notes stand for the sources that are not at hand.
	creators []object.PossibleCreator
	notes    []finding.Finding
}

// follow plans what the deployers among the objects apply.
func (c *catalog) follow(objects []*object.Object, provisional bool) (result followed) {
	for _, o := range objects {
		if !deployer.Is(o) {
			continue
		}
		plans, remote := c.Follow(o, objects, provisional)
		result.creators = append(result.creators, remote...)
		if len(remote) > 0 {
			result.notes = append(result.notes, deployer.NotRendered(o))
		}
		for i, plan := range plans {
			// Clusters often repeat one deployer, each with a ConfigMap of its own.
			identity := []string{plan.Name, o.ID(), strconv.Itoa(i), strconv.FormatBool(provisional), build.JSON(o.Get("spec"))}
			for _, settings := range plan.Settings {
				identity = append(identity, build.JSON(settings))
			}
			key := strings.Join(identity, "\x00")
			result.builds = append(result.builds, c.deployed.Get(key, func() *entry {
				return &entry{Plan: plan, identity: key, deployerFiles: deployerFiles(o, plan.Settings)}
			}))
		}
	}
	return result
}

// deployerFiles lists the files that gave a deployer and its settings their values.
func deployerFiles(o *object.Object, settings []*value.Node) (files []string) {
	if o.Unit != nil && o.Unit.Format == object.Helm {
		// A template can make a value of any file of its chart.
		files = slices.Concat(o.Unit.Files, o.Unit.OtherInputs)
	}
	for _, root := range append(slices.Clip(settings), o.Root) {
		root.Walk(func(node *value.Node) bool {
			if name := node.Span().File(); name != "" && !slices.Contains(files, name) {
				files = append(files, name)
			}
			return true
		})
	}
	return files
}

// applyDeployers puts each deployer's build in the place of the bare folder's, and returns the plain
// files that no deployer applies. Only the builds that may hold deployers are rendered for this.
func (c *catalog) applyDeployers(ctx context.Context, files []*file) ([]*file, error) {
	bare := slices.Clone(c.builds)
	var deployed []*entry
	for _, f := range files {
		followed := c.follow(f.manifest.Objects, false)
		f.creators = followed.creators
		f.manifest.Faults = slices.Concat(f.manifest.Faults, followed.notes)
		if len(followed.builds) > 0 {
			bare = append(bare, &entry{replacedWith: f.name, deploys: followed.builds})
			deployed = append(deployed, followed.builds...)
		}
	}
	seen := map[*entry]bool{}
	wave := slices.Concat(deployed, c.builds)
	for range maxDeployerDepth {
		wave = slices.DeleteFunc(wave, func(e *entry) bool { repeated := seen[e]; seen[e] = true; return repeated })
		holders := slices.DeleteFunc(wave, func(e *entry) bool { return !c.mayHoldDeployer(e) })
		if err := c.render(ctx, holders); err != nil {
			return nil, err
		}
		wave = nil
		for _, holder := range holders {
			wave = append(wave, holder.deploys...)
		}
	}
	live := choose(bare)
	c.builds = slices.DeleteFunc(live.builds, func(e *entry) bool { return e.Plan == nil })
	slices.SortStableFunc(c.builds, func(a, b *entry) int { return strings.Compare(a.Name, b.Name) })
	return slices.DeleteFunc(files, func(f *file) bool { return len(f.units) == 0 && live.applied[f.name] }), nil
}

// mayHoldDeployer spares the render of a bare build that a deployer is about to replace.
func (c *catalog) mayHoldDeployer(e *entry) bool {
	return slices.ContainsFunc(e.Files, func(name string) bool {
		text, _ := c.Text(name)
		return deployer.MayLead(source.Decode(text))
	})
}

// deployment is a set of builds, with the files that those of deployers apply.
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
		d.builds, d.has[e] = append(d.builds, e), true
		for _, name := range e.Files {
			d.applied[name] = true
		}
		d.addDeployed(e)
	}
}

// choose keeps the bare builds that no deployer replaces, and all that these lead to. A bare
// build's deployers count only if it does, since a deployer that applies it may change them.
func choose(bare []*entry) *deployment {
	anywhere, live := reachedFrom(bare...), reachedFrom()
	keep := func(e *entry) {
		live.builds, live.has[e] = append(live.builds, e), true
		live.addDeployed(e)
	}
	for _, e := range bare {
		if !anywhere.applied[e.replacedWith] {
			keep(e)
		}
	}
	// Flux's own folder is applied by a deployer that lies in it.
	for _, e := range bare {
		if !live.has[e] && !live.applied[e.replacedWith] && reachedFrom(e).applied[e.replacedWith] {
			live.addDeployed(e)
		}
	}
	for _, e := range bare {
		if !live.has[e] && !live.applied[e.replacedWith] {
			keep(e)
		}
	}
	return live
}
