package update

import (
	"cmp"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// OfPlan reads the change that a plan or a preview makes.
func OfPlan(unit *object.Unit) *Change {
	c := &Change{history: planHistory{}}
	for _, resource := range slices.Concat(unit.Resources, unit.Stack.Removed) {
		before, after := resource.Earlier, resource.Object
		if o := cmp.Or(before, after); o != nil && isStorage(o) && resource.Action != object.Create {
			c.storage = append(c.storage, o)
		}
		switch resource.Action {
		case object.Delete, object.Forget:
			if before != nil && (before.Role == object.Whole || before.Role == object.External && !resource.Data) {
				c.removed = append(c.removed, before)
			}
		case object.Create:
			if isWhole(after) {
				c.added = append(c.added, after)
			}
		case object.Same, object.Update, object.Replace:
			// A saved plan of Pulumi does not tell the earlier inputs.
			if isWhole(after) {
				replaced := resource.Action == object.Replace
				c.pairs = append(c.pairs, pair{before: cmp.Or(before, after), after: after, replaced: replaced})
			}
		default:
		}
	}
	return c
}

func isWhole(o *object.Object) bool { return o != nil && o.Role == object.Whole }

// planHistory is simple, since a plan states what it deletes.
type planHistory struct{}

func (planHistory) fateOf(before *object.Object) fate {
	switch {
	case before.Resource.Action != object.Forget:
		return fate{outcome: deleted}
	case before.Unit.Format.IsPulumi():
		return keptAs("it has retainOnDelete")
	}
	return keptAs("the plan only forgets it")
}

func (planHistory) sameOwner(_, _ *object.Object) bool { return true }

func (planHistory) relate(before, other *object.Object) object.Relation {
	return before.Cluster.Relate(other.Cluster)
}

func (planHistory) isMadeAnew(*object.Object) bool { return false }

func (planHistory) editedValues(*object.Object) [][2]*value.Node { return nil }
