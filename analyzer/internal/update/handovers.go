package update

import (
	"cmp"

	"github.com/klint-dev/klint/analyzer/internal/object"
)

// handovers finds the holders that one deployer may delete before another adopts them, or adopts what deploys them.
func (c *Change) handovers() (losses []*loss) {
	moved := map[*object.Object]*object.Object{}
	for _, p := range c.pairs {
		if p.before.Unit.Deployer != nil && !c.history.sameOwner(p.before, p.after) {
			moved[p.before] = p.after
		}
	}
	for _, p := range c.pairs {
		if !isHolder(p.before) || p.replaced {
			continue
		}
		handed := p.before
		for steps := longestChain; steps > 0 && handed != nil && moved[handed] == nil; steps-- {
			handed = deletedWith(handed)
		}
		if moved[handed] != nil {
			via := pair{before: handed, after: moved[handed]}
			losses = append(losses, c.weigh(&loss{cause: handedOver, before: p.before, after: p.after, handed: via}))
		}
	}
	return losses
}

// deletedWith returns the written deployer whose deletion takes the object with it, or nil.
func deletedWith(o *object.Object) *object.Object {
	if o.Unit == nil || o.Unit.Deployer == nil || toolOf(o.Unit).onDeletion(o).outcome != deleted {
		return nil
	}
	return cmp.Or(o.Unit.Deployer.MadeBy, o.Unit.Deployer)
}
