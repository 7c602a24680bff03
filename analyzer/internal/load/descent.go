package load

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/deployer"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parallel"
)

// These limits end deployers that make further deployers without end. docs/deployers.md states them.
const (
	maxDeployerDepth = 12
	// maxFolderRepeats is how often a chain of deployers may apply the same files. One chart may well serve several levels.
	maxFolderRepeats  = 4
	maxDeployedBuilds = 20000
)

// descent follows deployers from some holders downwards, one level at a time.
type descent struct {
	*catalog
	// exploring means that only the edges are wanted. Few builds are then rendered, and nothing is recorded in them.
	exploring bool
	// entries holds one build for each deployer and cluster, however many holders have that deployer.
	entries     map[placedBuild]*entry
	inventories map[site]*deployer.Inventory
	// waiting are the deployers that are not followed yet.
	waiting []heldDeployer
}

type placedBuild struct {
	identity string
	cluster  object.Destination
}

// site is a cluster, or all that one root leads to where the cluster is unknown.
type site struct {
	cluster object.Destination
	root    *entry
}

type heldDeployer struct {
	*object.Object
	entry  *entry
	holder *deployer.Holder
}

func (c *catalog) newDescent(exploring bool) *descent {
	return &descent{catalog: c, exploring: exploring, entries: map[placedBuild]*entry{}, inventories: map[site]*deployer.Inventory{}}
}

// run sets the deploys of the holders, and of all that they lead to.
func (d *descent) run(ctx context.Context, holders []*entry) error {
	for _, e := range holders {
		holders = append(slices.Clip(holders), e.releases...)
	}
	for len(holders)+len(d.waiting) > 0 {
		if err := d.render(ctx, slices.DeleteFunc(slices.Clone(holders), d.canWait)); err != nil {
			return err
		}
		for _, e := range holders {
			d.collect(e)
		}
		ready := d.takeReady()
		results, err := parallel.Map(ctx, ready, func(held heldDeployer) deployer.Result { return d.Follow(held.Object, held.holder) })
		if err != nil {
			return err
		}
		holders = nil
		for i, held := range ready {
			holders = append(holders, d.attach(held, results[i])...)
		}
	}
	return nil
}

// canWait reports whether an entry need not be rendered to find the builds.
func (d *descent) canWait(e *entry) bool {
	if e.Plan == nil {
		return true
	}
	mayBeDropped := d.exploring || d.Settings.OnlyNamed() && !e.reads(d.request.Covers)
	// What a remote chart makes may depend on the APIs that all other builds show.
	return (mayBeDropped || d.AsksForAPIs(e.Files) && !d.namesDeployer(e)) && !d.mayHoldDeployer(e)
}

// namesDeployer is true for a build with a HelmRelease, which may lead to a remote chart but to no folder.
func (d *descent) namesDeployer(e *entry) bool {
	return slices.ContainsFunc(e.Files, func(name string) bool {
		text, _ := d.Text(name)
		return deployer.MayHoldRelease(text)
	})
}

// collect queues the deployers of a holder, and tells its cluster of the objects that deployers read.
func (d *descent) collect(e *entry) {
	e.deploys = slices.Clone(e.releases)
	holder := &deployer.Holder{Objects: e.objects(), Provisional: e.isProvisional(), Cluster: e.cluster, Exploring: d.exploring}
	if !d.exploring {
		if e.unit != nil {
			e.unit.Cluster = e.cluster
		}
		holder.Inventory = d.inventoryOf(e)
		if e.bootstrap == nil {
			holder.Inventory.Add(holder.Objects)
		}
	}
	for _, o := range holder.Objects {
		// The other deployers of a root that applies itself count as they are in that build.
		isReplaced := e.bootstrap != nil && cmp.Or(e.bootstrap.deployer.MadeBy, e.bootstrap.deployer).Key() != o.Key()
		if deployer.Is(o) && !isReplaced && (e.Plan == nil || !e.IsTest) {
			d.waiting = append(d.waiting, heldDeployer{o, e, holder})
		}
	}
}

func (d *descent) inventoryOf(e *entry) *deployer.Inventory {
	at := site{cluster: e.cluster}
	for above := e; above != nil && !e.cluster.IsKnown(); above = above.holder {
		at.root = above
	}
	if d.inventories[at] == nil {
		d.inventories[at] = &deployer.Inventory{}
	}
	return d.inventories[at]
}

// takeReady leaves a deployer waiting while another's build may still bring its source or its variables.
func (d *descent) takeReady() (ready []heldDeployer) {
	var later []heldDeployer
	for _, held := range d.waiting {
		if !d.exploring && d.Awaits(held.Object, held.holder) {
			later = append(later, held)
		} else {
			ready = append(ready, held)
		}
	}
	if len(ready) == 0 {
		d.waiting = nil
		return later
	}
	d.waiting = later
	return ready
}

// attach adds what a deployer applies to its holder, and returns the builds that are new.
func (d *descent) attach(held heldDeployer, result deployer.Result) (added []*entry) {
	for i, plan := range result.Plans {
		by := held.Object
		if application := result.Applications[plan]; application != nil {
			by, i = application, 0
		}
		if bootstrap := held.entry.bootstrap; bootstrap != nil && bootstrap.deployer.Name != by.Name {
			// The set's other Applications are made again in the build that applies the set.
			continue
		}
		e := deployedEntry(plan, i, by, held.entry)
		place := placedBuild{e.identity, e.cluster}
		if known := cmp.Or(d.entries[place], e.sameDeployerAbove()); known != nil {
			held.entry.deploys = append(held.entry.deploys, known)
			continue
		}
		if excess := d.excess(e); excess != "" {
			fault := object.Fault{
				Object: held.Object, At: held.Get("metadata", "name"), Message: "this " + held.Kind + " was not followed, as " + excess,
				Help: "Look for a deployer that applies itself under a new name in each round.",
			}
			result = deployer.Refused(held.Object, fault.Finding(finding.RenderFailed, finding.Error))
			break
		}
		d.entries[place] = e
		held.entry.deploys = append(held.entry.deploys, e)
		added = append(added, e)
	}
	if !d.exploring {
		held.entry.record(result)
		held.entry.mayApply = append(held.entry.mayApply, result.MayApply...)
	}
	return added
}

// sameDeployerAbove finds the build that leads to this one and has the same deployer, as when a folder holds its own deployer.
func (e *entry) sameDeployerAbove() *entry {
	for above := e.holder; above != nil && above.deployer != nil; above = above.holder {
		sameName := above.deployer.GroupKind == e.deployer.GroupKind && above.deployer.Name == e.deployer.Name
		if sameName && above.Name == e.Name && !above.cluster.Differs(e.cluster) {
			return above
		}
	}
	return nil
}

// excess says which limit a build passes, if any.
func (d *descent) excess(e *entry) string {
	depth, repeats := 0, 0
	for above := e; above != nil && above.deployer != nil; above = above.holder {
		depth++
		if above.Dir == e.Dir && slices.Equal(above.Files, e.Files) {
			repeats++
		}
	}
	switch {
	case repeats > maxFolderRepeats:
		return "it forms a cycle in which each round gives it another name"
	case depth > maxDeployerDepth:
		return fmt.Sprintf("it ends a chain of more than %d deployers", maxDeployerDepth)
	case len(d.entries) >= maxDeployedBuilds:
		return fmt.Sprintf("the deployers make more than %d builds", maxDeployedBuilds)
	}
	return ""
}
