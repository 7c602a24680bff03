package alb

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/traffic/balancer"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// inventory indexes the load balancers that the whole run may make.
type inventory struct {
	pass *rule.Pass
	all  []*balancer.Balancer
	// byEnd files them under the abbreviated last part of their stack. Those whose stack is unknown are in vague.
	byEnd  map[string][]*balancer.Balancer
	vague  []*balancer.Balancer
	byName map[string][]*balancer.Balancer
	// live holds the host names in any status, and the load balancers' names within them.
	// owned holds the names of the load balancers that infrastructure code makes itself.
	live, owned map[string]bool
	cluster     string
}

func takeInventory(pass *rule.Pass) *inventory {
	c := &inventory{
		pass: pass, cluster: balancer.ClusterName(pass.World.AllUnits()), live: map[string]bool{}, owned: map[string]bool{},
		byEnd: map[string][]*balancer.Balancer{}, byName: map[string][]*balancer.Balancer{},
	}
	for _, unit := range pass.World.AllUnits() {
		for _, resource := range unit.Resources {
			c.owned[ownedName(resource)] = true
		}
		for _, b := range balancer.ConceivableIn(pass.Graph.ScopeOf(unit)) {
			c.add(b)
		}
	}
	return c
}

func endOf(stack string) string {
	return balancer.Abbreviate(stack[strings.IndexByte(stack, '/')+1:])
}

func (c *inventory) add(b *balancer.Balancer) {
	c.all = append(c.all, b)
	if b.StackUnknown {
		c.vague = append(c.vague, b)
	} else {
		c.byEnd[endOf(b.Stack)] = append(c.byEnd[endOf(b.Stack)], b)
	}
	for _, m := range b.Members {
		if name := strings.ToLower(m.NameSetting().Text()); name != "" && !slices.Contains(c.byName[name], b) {
			c.byName[name] = append(c.byName[name], b)
		}
		for _, hostname := range m.Hostnames() {
			if address, ok := balancer.ParseAddress(strings.ToLower(hostname)); ok {
				c.live[address.Host] = true
				c.live[address.Name] = true
			}
		}
	}
}

// parts returns a mention's namespace and name, or a group's name. Those of a default name are abbreviated.
func (m mention) parts() []string {
	if m.tagPrefix != "" {
		return strings.SplitN(m.stack, "/", 2)
	}
	return balancer.SplitDefaultName(m.Name)
}

// names reports whether a part of the mention may stand for the text, which may have placeholders.
func (m mention) names(part, text string, unknown bool) bool {
	switch {
	case m.tagPrefix != "" && unknown:
		return value.MayBecome(text, part)
	case m.tagPrefix != "":
		return part == text
	case unknown:
		// Only what comes before the first placeholder is sure to survive the abbreviation.
		start := balancer.Abbreviate(text[:max(0, strings.IndexAny(text, "${<%#@_"))])
		return strings.HasPrefix(part, start)
	}
	return part == balancer.Abbreviate(text)
}

// fitsObject reports whether the mention has the stack that the object would have by itself.
func (c *inventory) fitsObject(m mention, o *object.Object) bool {
	parts := m.parts()
	if len(parts) != 2 || !m.names(parts[1], o.Name, o.NameUnknown || o.Name == "") {
		return false
	}
	return o.NamespaceGuessed && c.pass.Settings.Namespace == "" || m.names(parts[0], o.Namespace, o.NamespaceUnknown)
}

// fits reports whether the mention has the load balancer's stack, whatever the tag's key.
func (c *inventory) fits(m mention, b *balancer.Balancer) bool {
	parts := m.parts()
	switch {
	case !b.Explicit:
		return c.fitsObject(m, b.Members[0].Object)
	case b.Stack == "" && c.fitsObject(m, b.Members[0].Object):
		return true // Its annotations are unknown, so it may be in no group.
	case len(parts) != 1:
		return false
	case m.tagPrefix == "" && !b.StackUnknown:
		return strings.HasPrefix(m.Name, balancer.Prefix(b.Stack))
	}
	return m.names(parts[0], b.Stack, b.StackUnknown)
}

// fitting lists the load balancers that have the mention's stack or name.
func (c *inventory) fitting(m mention) []*balancer.Balancer {
	var found []*balancer.Balancer
	if parts := m.parts(); parts != nil {
		found = slices.Concat(c.byEnd[endOf(parts[len(parts)-1])], c.vague)
		found = slices.DeleteFunc(found, func(b *balancer.Balancer) bool { return !c.fits(m, b) })
	}
	return append(found, c.byName[m.Name]...)
}
