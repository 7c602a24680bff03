package update

import (
	"cmp"
	"slices"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/validate"
)

// loss is one object that a change deletes, or may, although its author did not plainly ask for that.
type loss struct {
	cause cause
	// after takes the place of before. It is nil for what is only removed.
	before, after *object.Object
	severity      finding.Severity
	// handed is what passes to another deployer: the object itself, or a deployer that takes it along when deleted.
	handed pair
	// edit is the one that makes a replacement necessary, if that is known.
	edit *validate.RefusedEdit
	// reinstall is set if it is that which replaces the object.
	reinstall *reinstall
	// keptAs says why nothing is lost after all, and isUnpruned that no deployer is known to delete the object.
	keptAs     string
	isUnpruned bool
	// staying are the later objects that go with it, and folded the other holders that the finding stands for.
	staying, folded []*object.Object
}

type cause uint8

const (
	removed cause = iota
	replaced
	renamed
	// handedOver objects pass from one deployer to another.
	handedOver
	// recreated objects are created under one address and deleted under another.
	recreated
)

func (c *Change) losses(replacements []refusal) (findings []Finding) {
	var losses []*loss
	for _, r := range replacements {
		if isHolder(r.before) {
			losses = append(losses, c.replacement(r))
		}
	}
	losses = append(losses, c.handovers()...)
	successors := sync.OnceValue(func() *renames { return newRenames(c) })
	for _, before := range c.removed {
		if isHolder(before) || namesClaims(before) || before.Resource != nil {
			losses = append(losses, c.removal(before, successors()))
		}
	}
	losses = slices.DeleteFunc(losses, func(l *loss) bool { return l == nil })
	c.addStaying(losses)
	for _, l := range c.fold(losses) {
		findings = append(findings, l.finding())
	}
	return findings
}

// replacement is for a holder that is deleted and made anew, which no protection from pruning stops.
func (c *Change) replacement(r refusal) *loss {
	l := &loss{cause: replaced, before: r.before, after: r.after, severity: finding.Warning}
	switch {
	case r.before.Key() != r.after.Key() && !r.after.NameUnknown && !r.after.NamespaceUnknown:
		l.cause = renamed
	case r.reinstall != nil:
		l.reinstall = r.reinstall
	case len(r.edits) > 0:
		l.edit = &r.edits[0]
	}
	l.keptAs = c.whyDataSurvives(r.before, r.after)
	if r.replaced && l.keptAs == "" {
		l.keptAs = c.history.fateOf(r.before).reason
	}
	if l.keptAs != "" {
		l.severity = finding.Note
	}
	return l
}

// removal returns nil where there is nothing to say of a removed object.
func (c *Change) removal(before *object.Object, successors *renames) *loss {
	l := &loss{cause: removed, before: before}
	if twin := c.createdTwin(before, successors); twin != nil {
		l.cause = recreated
		l.after = twin
		return c.weigh(l)
	}
	if !isHolder(before) && !namesClaims(before) {
		return nil
	}
	if l.after = successors.successorOf(before); l.after != nil {
		l.cause = renamed
	} else if !isHolder(before) {
		return nil
	}
	return c.weigh(l)
}

// createdTwin finds the resource by which a plan creates the very object that it deletes.
func (c *Change) createdTwin(before *object.Object, successors *renames) *object.Object {
	if before.Resource == nil || before.Name == "" || before.NameUnknown || before.NamespaceUnknown {
		return nil
	}
	for _, after := range successors.byName[nameOf(before)] {
		if after.Key() == before.Key() && c.history.relate(before, after) <= object.UndecidedCluster {
			return after
		}
	}
	return nil
}

// weigh gives a loss its severity by what becomes of the earlier object. It returns nil if that is not known.
func (c *Change) weigh(l *loss) *loss {
	outcome := c.history.fateOf(cmp.Or(l.handed.before, l.before))
	if outcome.outcome == undecided {
		return nil
	}
	l.keptAs = outcome.reason
	l.isUnpruned = outcome.outcome == unpruned
	if l.keptAs == "" && l.cause != recreated {
		l.keptAs = c.whyDataSurvives(l.before, l.successorWithOwnVolume())
	}
	switch {
	case l.keptAs != "", l.cause == removed, l.isUnpruned && l.cause != renamed:
		l.severity = finding.Note
	case l.cause != recreated:
		l.severity = finding.Warning
	case c.history.relate(l.before, l.after) != object.SameCluster:
		// The object may be moving to another cluster.
		l.severity = finding.Note
	case l.before.Unit.Format.IsTerraform() && !isHolder(l.before):
		l.severity = finding.Warning
	default:
		l.severity = finding.Error
	}
	return l
}

// successorWithOwnVolume is nil for a claim that only changes hands, whose data source filled it long ago.
func (l *loss) successorWithOwnVolume() *object.Object {
	if l.cause == handedOver {
		return nil
	}
	return l.after
}

// addStaying finds the objects that a Namespace or a CRD takes with it, although the change means to keep them.
func (c *Change) addStaying(losses []*loss) {
	for _, l := range losses {
		isContainer := l.before.GroupKind == kinds.Namespace || l.before.GroupKind == kinds.CRD
		if !isContainer || l.cause == handedOver {
			continue
		}
		severity := finding.Note
		for _, p := range c.pairs {
			if p.replaced || !holds(l.before, p.after) {
				continue
			}
			switch c.history.relate(l.before, p.after) {
			case object.SameCluster:
				severity = finding.Error
			case object.UndecidedCluster:
				severity = max(severity, finding.Warning)
			default:
				continue
			}
			l.staying = append(l.staying, p.after)
		}
		// The claims matter most, so they are named first.
		slices.SortStableFunc(l.staying, func(a, b *object.Object) int { return claimsFirst(a) - claimsFirst(b) })
		if l.keptAs == "" && !l.isUnpruned {
			l.severity = max(l.severity, severity)
		}
	}
}

func claimsFirst(o *object.Object) int {
	if o.GroupKind == kinds.Claim {
		return 0
	}
	return 1
}

// fold leaves one loss for a Namespace and the claims in it, and one for all that passes between two deployers.
func (c *Change) fold(losses []*loss) (left []*loss) {
	isNamespace := func(l *loss) int {
		if l.before.GroupKind == kinds.Namespace {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(losses, func(a, b *loss) int {
		if a.severity != b.severity {
			return int(b.severity) - int(a.severity)
		}
		return isNamespace(b) - isNamespace(a)
	})
	namespaces := map[string][]*loss{}
	handovers := map[route]*loss{}
	for _, l := range losses {
		var into *loss
		if l.cause == handedOver {
			into = handovers[l.route()]
		}
		for _, namespace := range namespaces[l.before.Namespace] {
			if into == nil && isHolder(l.before) && c.history.relate(namespace.before, l.before) == object.SameCluster {
				into = namespace
			}
		}
		if into != nil {
			into.add(l)
			continue
		}
		left = append(left, l)
		if l.cause == handedOver {
			handovers[l.route()] = l
		}
		if l.before.GroupKind == kinds.Namespace {
			namespaces[l.before.Name] = append(namespaces[l.before.Name], l)
		}
	}
	return left
}

// route is the way of a handover. Each deployer that is handed over has its own, since each needs its own protection.
type route struct {
	from, to *object.Unit
	deployer *object.Object
}

func (l *loss) route() route {
	way := route{from: l.handed.before.Unit, to: l.handed.after.Unit}
	if l.handed.before != l.before {
		way.deployer = l.handed.before
	}
	return way
}

func (l *loss) add(other *loss) {
	if other.after != nil {
		l.folded = append(l.folded, other.after)
	} else {
		l.folded = append(l.folded, other.before)
	}
}
