package alb

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/traffic/balancer"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

var groupConflict = rule.Rule{
	ID: "alb-group-conflict", Severity: finding.Error, Missing: true,
	Summary: "Members of one IngressGroup, or two AWS load balancers, that contradict each other.",
	Check: func(pass *rule.Pass) {
		all := slices.DeleteFunc(balancer.In(pass.Graph), func(b *balancer.Balancer) bool { return b.Behind != nil })
		for _, b := range all {
			if len(b.Members) > 1 {
				newGroup(pass, b).check()
			}
		}
		checkNames(pass, all)
	},
}

// claim is what one member asks of something that the group shares.
type claim struct {
	// thing is what is claimed, worded to follow "disagree on". Claims on one thing and port must have equal values.
	thing string
	port  int64
	value any

	member *balancer.Member
	owner  *object.Object
	at     *value.Node
}

type group struct {
	*balancer.Balancer
	pass *rule.Pass
	// members are in the order of their files and lines.
	members []*balancer.Member
	// redirect is the first setting of ssl-redirect that is valid or not yet known.
	redirect *balancer.Setting
	// unread holds the settings that the controller ignores because of other settings.
	unread   map[string]bool
	frontend bool
	// paramsKeys holds the keys of map settings that some member's IngressClassParams decide.
	paramsKeys map[string]bool
}

func newGroup(pass *rule.Pass, b *balancer.Balancer) *group {
	g := &group{Balancer: b, pass: pass, frontend: b.HasFrontend(), paramsKeys: map[string]bool{}}
	g.members = slices.SortedStableFunc(
		slices.Values(b.Members),
		func(a, b *balancer.Member) int { return a.Span().Compare(b.Span()) },
	)
	g.unread = map[string]bool{"manage-backend-security-group-rules": !b.Sets(balancer.SecurityGroups)}
	for _, m := range g.members {
		if s := m.Setting(balancer.SSLRedirect); g.redirect == nil && s != nil && s.Problem == nil {
			g.redirect = s
		}
		if s := m.Setting("wafv2-acl-name"); s != nil && s.Value != "" {
			g.unread["wafv2-acl-arn"] = true
		}
		g.noteParams(m.Class.Params)
	}
	return g
}

func keyOf(name, key string) string { return fmt.Sprintf("the key %q of %s", key, name) }

func (g *group) noteParams(params *object.Object) {
	if params == nil {
		return
	}
	note := func(name string, entries *value.Node) {
		g.unread[name] = g.unread[name] || entries.IsUnknown()
		for entry := range entries.Items() {
			g.paramsKeys[keyOf(name, entry.Get("key").Text())] = true
		}
	}
	spec := params.Get("spec")
	note("tags", spec.Get("tags"))
	note("load-balancer-attributes", spec.Get("loadBalancerAttributes"))
	for listener := range spec.Get("listeners").Items() {
		note(
			"listener-attributes."+listener.Get("protocol").Text()+"-"+listener.Get("port").Canonical(),
			listener.Get("listenerAttributes"),
		)
	}
	if spec.Get("minimumLoadBalancerCapacity").IsSet() {
		g.unread["minimum-load-balancer-capacity"] = true
	}
}

func (g *group) check() {
	type shared struct {
		thing string
		port  int64
	}
	type blame struct {
		thing string
		at    *value.Node
	}
	first, reported := map[shared]claim{}, map[blame]bool{}
	for _, m := range g.members {
		for _, c := range g.claimsOf(m) {
			earlier, taken := first[shared{c.thing, c.port}]
			switch {
			case !taken:
				first[shared{c.thing, c.port}] = c
			// Two copies of one Ingress are alternatives. If they are not, duplicate-object reports them.
			case reflect.DeepEqual(earlier.value, c.value),
				earlier.member.Key() == m.Key() && m.Name != "",
				reported[blame{c.thing, c.at}]:
			default:
				reported[blame{c.thing, c.at}] = true
				g.report(c, earlier)
			}
		}
		g.checkRedirect(m)
	}
}

const defaultBackend = "the default backend"

func (g *group) report(c, earlier claim) {
	thing := c.thing
	if c.port != 0 {
		thing += fmt.Sprintf(" of port %d", c.port)
	}
	fault := rule.Fault{
		Object: c.owner,
		At:     c.at,
		Target: c.thing,
		Message: fmt.Sprintf(
			"%s and %s disagree on %s%s, so the controller stops updating %s",
			c.member, earlier.member, thing, bothValues(c, earlier), g.Balancer,
		),
		Help:    "Give both the same value, or set it on only one of them.",
		Related: []source.Related{{Message: earlier.member.String() + " sets it first", At: earlier.at.Span()}},
	}
	switch {
	case c.thing == defaultBackend:
		fault.OnKey = true
		fault.Help = "A listener has one default action: keep spec.defaultBackend on one member only."
	case strings.HasSuffix(c.thing, balancer.SecurityGroups):
		fault.Help = "List the same groups in the same order, or set them on only one member."
	}
	g.pass.Report(fault)
}

// bothValues words the two values for a message, if they are short enough to help.
func bothValues(c, earlier claim) string {
	const longest = 80
	switch c.value.(type) {
	case string, int64, bool:
		if text := fmt.Sprintf(" (%q and %q)", fmt.Sprint(c.value), fmt.Sprint(earlier.value)); len(text) <= longest {
			return text
		}
	}
	return ""
}

func (g *group) claimsOf(m *balancer.Member) (claims []claim) {
	listeners := m.Listeners()
	ports := slices.Sorted(maps.Keys(listeners))
	for _, port := range ports {
		claims = append(claims, claim{"the protocol", port, listeners[port], m, m.Object, listenersAt(m)})
		fallback := m.Get("spec", "defaultBackend")
		if fallback.Kind() == value.Map && (g.redirect == nil || listeners[port] == balancer.HTTPS) {
			claims = append(claims, claim{defaultBackend, port, []string{m.ID()}, m, m.Object, fallback})
		}
	}
	for _, s := range m.Shared() {
		if !g.reads(s) {
			continue
		}
		add := func(thing string, port int64, content any) {
			claims = append(claims, claim{thing, port, content, m, s.Owner, s.Node})
		}
		switch s.Merge {
		case balancer.Exclusive:
			add(strings.Replace(s.Name, "web-acl-id", "waf-acl-id", 1), 0, s.Value)
		case balancer.PerKey:
			entries := balancer.ValueOf[map[string]string](s)
			for _, key := range slices.Sorted(maps.Keys(entries)) {
				if !g.paramsKeys[keyOf(s.Name, key)] {
					add(keyOf(s.Name, key), 0, entries[key])
				}
			}
		case balancer.PerPort:
			for _, port := range ports {
				if content := onPort(s, port, listeners[port]); content != nil {
					add(s.Name, port, content)
				}
			}
		case balancer.Apart:
		}
	}
	return claims
}

// reads reports whether a setting counts.
// It does not if its value is unknown, rejected, empty, or of no concern to this group.
func (g *group) reads(s *balancer.Setting) bool {
	return s.Value != nil && s.Value != "" && !s.IsEmpty() && !g.unread[s.Name] &&
		(g.frontend || !strings.HasPrefix(s.Name, "frontend-nlb-"))
}

// onPort returns what a setting asks of one listener, or nil.
func onPort(s *balancer.Setting, port int64, protocol string) any {
	if protocol != balancer.HTTPS && (s.Name == "ssl-policy" || s.Name == balancer.MutualAuth) {
		return nil
	}
	if s.Name != balancer.MutualAuth {
		return s.Value
	}
	for _, check := range balancer.ValueOf[[]balancer.ClientCheck](s) {
		if check.Port == port {
			check.IgnoreClientCertificateExpiry = cmp.Or(check.IgnoreClientCertificateExpiry, new(false))
			return check
		}
	}
	return nil
}

// listenersAt returns where a member's ports are written, or else the field that makes it a member.
func listenersAt(m *balancer.Member) *value.Node {
	for _, name := range []string{balancer.ListenPorts, balancer.GroupAnnotation} {
		if s := m.Setting(name); s != nil && s.Owner == m.Object {
			return s.Node
		}
	}
	return cmp.Or(m.Get("spec", "ingressClassName"), m.Get("metadata", "name"))
}

func (g *group) checkRedirect(m *balancer.Member) {
	listeners := m.Listeners()
	if g.redirect == nil || len(listeners) == 0 || m.Setting(balancer.SSLRedirect) != nil ||
		m.Get("spec", "rules").Len() == 0 ||
		g.redirect.Owner.Key() == m.Key() ||
		slices.Contains(slices.Collect(maps.Values(listeners)), balancer.HTTPS) {
		return
	}
	g.pass.Report(rule.Fault{
		Severity: finding.Warning,
		Object:   m.Object,
		At:       listenersAt(m),
		Target:   balancer.SSLRedirect,
		Message: fmt.Sprintf(
			"%s listens only on HTTP, which %s redirects for all of %s, so its rules are dropped",
			m, g.redirect.Owner, g.Balancer,
		),
		Help:    `Add {"HTTPS": 443} to its listen-ports.`,
		Related: []source.Related{{Message: "the redirect", At: g.redirect.Node.Span()}},
	})
}

// checkNames finds load balancers that ask for one name.
func checkNames(pass *rule.Pass, all []*balancer.Balancer) {
	type request struct {
		*balancer.Setting
		of *balancer.Balancer
	}
	var requests []request
	for _, b := range all {
		for _, m := range b.Members {
			if s := m.NameSetting(); s.Text() != "" && !b.StackUnknown {
				requests = append(requests, request{s, b})
			}
		}
	}
	slices.SortStableFunc(requests, func(a, b request) int { return a.Node.Span().Compare(b.Node.Span()) })
	first, reported := map[string]request{}, map[*balancer.Balancer]bool{}
	for _, r := range requests {
		earlier, taken := first[r.Text()]
		if !taken {
			first[r.Text()] = r
			continue
		}
		if reported[r.of] || earlier.of.Stack == r.of.Stack && earlier.of.Type == r.of.Type ||
			!earlier.of.SharesClusterWith(r.of) {
			continue
		}
		reported[r.of] = true
		pass.Report(rule.Fault{
			Object: r.Owner, At: r.Node, Target: r.of.Stack,
			Message: fmt.Sprintf("%s and %s get a load balancer each, but both ask for the name %q", r.of, earlier.of, r.Text()),
			Help:    "Choose another name. To share one load balancer, give Ingresses the same group.name.",
			Related: []source.Related{{Message: earlier.of.String() + " asks for it first", At: earlier.Node.Span()}},
		})
	}
}
