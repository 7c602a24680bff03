package alb

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/traffic"
	"github.com/klint-dev/klint/analyzer/internal/traffic/balancer"
)

var staleLoadBalancer = rule.Rule{
	ID:       "stale-load-balancer",
	Severity: finding.Error,
	Summary: "A lookup, DNS record or alarm that refers to a controller-made load balancer that no " +
		"Ingress or Service makes.",
	Check: func(pass *rule.Pass) {
		mentions := ownMentions(pass)
		if len(mentions) == 0 {
			return
		}
		c := takeInventory(pass)
		noted := map[string]bool{}
		for _, m := range mentions {
			fault, stale := c.judge(m)
			target := m.stack + m.Name
			if stale && (fault.Severity > finding.Note || !noted[target]) {
				noted[target] = true
				fault.Resource = m.resource
				fault.At = m.at
				fault.Target = target
				pass.Report(fault)
			}
		}
	},
}

// ownMentions lists the unit's mentions.
// It leaves out those of a block that a state or plan beside it repeats, since the state or plan knows more.
func ownMentions(pass *rule.Pass) (mentions []mention) {
	for _, resource := range pass.Unit.Resources {
		mentions = append(mentions, mentionsIn(resource)...)
	}
	if !slices.ContainsFunc(mentions, func(m mention) bool { return m.resource.Shadowed }) {
		return mentions
	}
	identity := func(m mention) [3]string { return [...]string{m.resource.Type, m.resource.Name, m.at.Text()} }
	repeated := map[[3]string]bool{}
	for _, unit := range pass.World.AllUnits() {
		for _, resource := range unit.Resources {
			if unit.Dir == pass.Unit.Dir && !resource.Shadowed {
				for _, m := range mentionsIn(resource) {
					repeated[identity(m)] = true
				}
			}
		}
	}
	return slices.DeleteFunc(mentions, func(m mention) bool { return m.resource.Shadowed && repeated[identity(m)] })
}

const lookItUp = "Look it up by its tags: `klint locate` prints the code."

func stale(m mention, why, help string, related *object.Object) rule.Fault {
	fault := rule.Fault{Severity: finding.Error, Message: fmt.Sprintf("%s, %s, so %s", m, why, m.effect), Help: help}
	if related != nil {
		fault.Related = []source.Related{related.Related()}
	}
	return fault
}

func (c *inventory) judge(m mention) (fault rule.Fault, isStale bool) {
	fitting := c.fitting(m)
	switch {
	case m.tagPrefix != "":
		if slices.ContainsFunc(fitting, func(b *balancer.Balancer) bool { return slices.Contains(b.TagPrefixes, m.tagPrefix) }) {
			return fault, false
		}
	case c.owned[m.Name], c.live[cmp.Or(m.Host, m.Name)], m.parts() == nil && fitting == nil:
		return fault, false
	case len(fitting) > 0:
		return c.replaced(m, fitting)
	}
	if fault, near := c.nearMiss(m, fitting); near {
		return fault, true
	}
	fault = stale(m, "which nothing in the input makes", "If its Ingress or Service was renamed, refer to the new one. "+lookItUp, nil)
	switch neighbour := c.neighbour(m); {
	case c.pass.Settings.Complete && !c.anyCreator(func(creator object.PossibleCreator) bool { return creator.Partial }):
	case neighbour != nil && !c.mayBeMadeIn(neighbour.Namespace, m):
		fault.Severity = finding.Warning
		fault.Related = []source.Related{neighbour.Related()}
	default:
		fault.Severity = finding.Note
		fault.Message = fmt.Sprintf("%s, which nothing in the input makes", m)
		fault.Help = "That is fine if another repository makes it. To be sure, check the two together."
	}
	return fault, true
}

// replaced looks for proof that the objects now have another load balancer than the one that is mentioned.
func (c *inventory) replaced(m mention, fitting []*balancer.Balancer) (rule.Fault, bool) {
	own := slices.DeleteFunc(slices.Clone(fitting), func(b *balancer.Balancer) bool { return b.Members[0].Unit != c.pass.Unit })
	if len(own) > 0 &&
		!slices.ContainsFunc(own, func(b *balancer.Balancer) bool { return b.Hostname() == "" || b.StackUnknown }) {
		why := fmt.Sprintf("but that of %s is now %q", own[0], own[0].Hostname())
		return stale(m, why, "It was replaced. "+lookItUp, own[0].Members[0].Object), true
	}
	first := fitting[0]
	if slices.ContainsFunc(fitting, func(b *balancer.Balancer) bool { return b.Stack != first.Stack || !c.hasOtherScheme(m, b) }) {
		return rule.Fault{}, false
	}
	why := fmt.Sprintf("which %s had before it became %s", first, first.Scheme)
	return stale(m, why, "A new scheme replaces the load balancer. "+lookItUp, first.Members[0].Object), true
}

func (c *inventory) hasOtherScheme(m mention, b *balancer.Balancer) bool {
	// The scheme of an explicit group may be stated by a member that is not in the input.
	open := b.Explicit && !b.SchemeStated && !c.pass.Settings.Complete
	if !b.OfIngresses() || b.StackUnknown || b.Scheme == "" || open || b.Members[0].Role == object.Opaque {
		return false
	}
	other := balancer.Internal
	if b.Scheme == other {
		other = balancer.InternetFacing
	}
	return m.Scheme == other && b.SchemeStated ||
		c.cluster != "" && !b.AutoMode() && m.Name == balancer.DefaultName(c.cluster, b.Stack, b.Stack, other)
}

// isSure reports whether the load balancer surely exists.
// That of a Gateway, or of an Ingress of an unknown class, only may.
func isSure(b *balancer.Balancer) bool {
	m := b.Members[0]
	return !b.StackUnknown && m.Role != object.Opaque &&
		(m.Class.Controller == traffic.ALB || m.GroupKind == kinds.Service && traffic.ServiceType(m.Object) != "")
}

// nearMiss looks for the load balancer that the mention was meant for.
// It is given those that have the same stack under another tag key.
func (c *inventory) nearMiss(m mention, otherKey []*balancer.Balancer) (rule.Fault, bool) {
	if at := slices.IndexFunc(otherKey, isSure); at >= 0 {
		b := otherKey[at]
		key := b.TagPrefixes[0] + "/stack"
		return stale(
			m,
			fmt.Sprintf("but that of %s has it under another tag", b),
			fmt.Sprintf("Use the tag %q.", key),
			b.Members[0].Object,
		), true
	}
	for _, unit := range c.pass.World.AllUnits() {
		for _, gone := range unit.Deleted {
			if (gone.GroupKind == kinds.Ingress || gone.GroupKind == kinds.Service) && !gone.NameUnknown && gone.Name != "" &&
				c.fitsObject(m, gone) {
				return stale(m, fmt.Sprintf("but %s is being deleted", gone), "Remove this too, or keep that.", gone), true
			}
		}
	}
	var alike *balancer.Balancer
	for _, b := range c.all {
		if !isSure(b) {
			continue
		}
		for _, member := range b.Members {
			if b.Explicit && !member.NameUnknown && c.fitsObject(m, member.Object) {
				return stale(
					m,
					fmt.Sprintf("but %s is now in %s", member, b),
					fmt.Sprintf("The group's stack is %q. %s", b.Stack, lookItUp),
					member.Object,
				), true
			}
		}
		if alike == nil && m.asksForKindOf(b) && isAlike(m.stack, b) {
			alike = b
		}
	}
	if alike == nil {
		return rule.Fault{}, false
	}
	return stale(m, "which nothing in the input makes", fmt.Sprintf("Did you mean %q?", alike.Stack), alike.Members[0].Object), true
}

// asksForKindOf reports whether the mention's tag is for the kind of object that makes the load balancer.
// An Ingress and a Service in different namespaces often share a name by chance.
func (m mention) asksForKindOf(b *balancer.Balancer) bool {
	kind, _, _ := strings.Cut(m.tagPrefix, ".")
	return strings.EqualFold(kind, b.Members[0].Kind)
}

// isAlike reports whether the mention has a typo, has the name in another namespace, or has the name without a
// namespace.
func isAlike(stack string, b *balancer.Balancer) bool {
	if b.Explicit {
		return nearmiss.Typo(stack, b.Stack)
	}
	o := b.Members[0]
	namespace, name, hasNamespace := strings.Cut(stack, "/")
	if !hasNamespace {
		return strings.EqualFold(stack, o.Name)
	}
	return strings.EqualFold(name, o.Name) ||
		(namespace == o.Namespace || o.NamespaceGuessed) && nearmiss.Typo(name, o.Name)
}

// neighbour returns an object with a load balancer in the namespace that the mention names.
func (c *inventory) neighbour(m mention) *object.Object {
	parts := m.parts()
	for _, b := range c.all {
		for _, member := range b.Members {
			stated := !member.NamespaceUnknown && (!member.NamespaceGuessed || c.pass.Settings.Namespace != "")
			if len(parts) == 2 && stated && isSure(b) && m.names(parts[0], member.Namespace, false) {
				return member.Object
			}
		}
	}
	return nil
}

func (c *inventory) anyCreator(holds func(object.PossibleCreator) bool) bool {
	return slices.ContainsFunc(
		c.pass.World.AllUnits(),
		func(unit *object.Unit) bool { return slices.ContainsFunc(unit.PossibleCreators, holds) },
	)
}

// mayBeMadeIn reports whether something may make Ingresses or Services in the namespace that klint does not see.
func (c *inventory) mayBeMadeIn(namespace string, m mention) bool {
	name := m.parts()[1]
	return slices.ContainsFunc(c.pass.World.AllUnits(), func(unit *object.Unit) bool {
		// A chart makes other objects under another release name or other values.
		inChart := unit.Format == object.Helm &&
			slices.ContainsFunc(unit.Objects, func(o *object.Object) bool { return o.Namespace == namespace || o.NamespaceGuessed })
		return inChart ||
			slices.ContainsFunc(
				unit.PossibleCreators,
				func(creator object.PossibleCreator) bool {
					return creator.Namespace == "" || creator.Namespace == namespace
				},
			) ||
			slices.ContainsFunc(unit.Unread, func(unread object.Unread) bool {
				return strings.Contains(unread.Text, name) ||
					strings.Contains(strings.NewReplacer("-", "", ".", "").Replace(unread.Text), name) ||
					strings.Contains(unread.Text, namespace) && strings.Contains(unread.Text, kinds.Ingress.Kind)
			})
	})
}
