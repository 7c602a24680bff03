// Package balancer works out the load balancers that the AWS Load Balancer Controller makes of the
// input: their members, tags and names.
package balancer

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/traffic"
)

// The types of load balancer.
const (
	Application = "application"
	Network     = "network"
)

// The prefixes of the tags by which the controller finds its load balancers.
const (
	IngressTags     = "ingress.k8s.aws"
	ServiceTags     = "service.k8s.aws"
	AutoIngressTags = "ingress.eks.amazonaws.com"
	AutoServiceTags = "service.eks.amazonaws.com"
	GatewayALBTags  = "gateway.k8s.aws.alb"
	GatewayNLBTags  = "gateway.k8s.aws.nlb"
)

// Balancer is one load balancer of one unit.
type Balancer struct {
	Type string
	// Stack is the name of an explicit IngressGroup, or else namespace/name.
	Stack string
	// Explicit marks an explicit group. StackUnknown means that Stack has placeholders or gaps.
	Explicit, StackUnknown bool
	// TagPrefixes start the keys of its tags. There are several where the input does not tell which controller makes it.
	TagPrefixes []string
	// Behind is the application load balancer that a frontend NLB stands before.
	Behind *Balancer
	// Members are in the order of their rules.
	Members []*Member

	// Scheme is empty where it is unknown, invalid or in conflict.
	Scheme       string
	SchemeStated bool
	// Cluster is the cluster's name if the input tells it. The caller may set another.
	Cluster string
}

// Of lists the load balancers that the units surely make, unit by unit.
func Of(g *graph.Graph, units []*object.Unit) (all []*Balancer) {
	cluster := ClusterName(units)
	for _, unit := range units {
		all = append(all, In(g.Scope(unit))...)
	}
	for _, b := range all {
		b.Cluster = cluster
	}
	return all
}

// ClusterName returns the cluster's name if all the controllers in the input agree on one.
func ClusterName(units []*object.Unit) string {
	var names []string
	for _, unit := range units {
		for flags := range traffic.ALBControllersIn(unit) {
			names = append(names, flags["cluster-name"])
		}
	}
	names = asSet(names)
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

// AutoMode reports whether EKS Auto Mode makes it.
func (b *Balancer) AutoMode() bool {
	return b.TagPrefixes[0] == AutoIngressTags || b.TagPrefixes[0] == AutoServiceTags
}

// OfIngresses is false for the load balancer of a Service or a Gateway.
func (b *Balancer) OfIngresses() bool { return b.Members[0].GroupKind == kinds.Ingress }

// ClusterTag is the key of the tag that holds the cluster's name.
func (b *Balancer) ClusterTag() string {
	if b.AutoMode() {
		return "eks:eks-cluster-name"
	}
	return "elbv2.k8s.aws/cluster"
}

// Tags returns the tags that identify the load balancer. They lack the cluster's if that is not known.
func (b *Balancer) Tags() map[string]string {
	resource := "LoadBalancer"
	if b.Behind != nil {
		resource = "FrontendNlb"
	}
	tags := map[string]string{b.TagPrefixes[0] + "/stack": b.Stack, b.TagPrefixes[0] + "/resource": resource}
	if b.Cluster != "" {
		tags[b.ClusterTag()] = b.Cluster
	}
	return tags
}

// Hostname returns the one in a member's status, if any. It is empty if it would spell out a secret name or group.
func (b *Balancer) Hostname() string {
	if slices.ContainsFunc(
		b.Members,
		func(m *Member) bool { return m.NameSetting().isSecret() || m.Setting(GroupAnnotation).isSecret() },
	) {
		return ""
	}
	position := 0
	if b.Behind != nil {
		position = 1
	}
	for _, m := range b.Members {
		if names := m.Hostnames(); position < len(names) {
			return names[position]
		}
	}
	return ""
}

// NameSetting returns the member's request for a name, or nil.
func (m *Member) NameSetting() *Setting {
	if m.GroupKind == kinds.Ingress {
		return m.Setting(NameAnnotation)
	}
	return m.Setting("name")
}

// Name returns the load balancer's name, or the empty string where it cannot be known.
func (b *Balancer) Name() string {
	if address, ok := ParseAddress(b.Hostname()); ok {
		return address.Name
	}
	if b.Behind != nil {
		behind := *b.Behind
		behind.Cluster = b.Cluster
		if behind.Name() != "" && !b.AutoMode() {
			return frontendName(behind.Name())
		}
		return ""
	}
	if name, asked := b.agreed((*Member).NameSetting); asked {
		return name
	}
	seed := b.Stack
	if uid := b.Members[0].live().Get("metadata", "uid"); !b.OfIngresses() {
		seed = ""
		if isFinal(uid) {
			seed = uid.Str()
		}
	}
	if b.AutoMode() || b.StackUnknown || b.Cluster == "" || b.Scheme == "" || seed == "" {
		return ""
	}
	return DefaultName(b.Cluster, b.Stack, seed, b.Scheme)
}

// NamePattern is the name with a question mark for each character that is not known, or empty if not even its form is.
func (b *Balancer) NamePattern() string {
	if name := b.Name(); name != "" {
		return name
	}
	if _, asked := b.agreed((*Member).NameSetting); asked || b.AutoMode() || b.StackUnknown {
		return ""
	}
	pattern := Prefix(b.Stack) + strings.Repeat("?", hashLength)
	if b.Behind != nil {
		return frontendName(pattern)
	}
	return pattern
}

// agreed returns the text that the members set, which is empty if it is unknown, invalid or in conflict.
func (b *Balancer) agreed(setting func(*Member) *Setting) (text string, set bool) {
	for _, m := range b.Members {
		if s := setting(m); s != nil {
			if set && s.Text() != text {
				return "", true
			}
			text = s.Text()
			set = true
		}
	}
	return text, set
}

// Sets reports whether any member has the setting, with any value but an empty list.
func (b *Balancer) Sets(name string) bool {
	return slices.ContainsFunc(b.Members, func(m *Member) bool { return m.Setting(name) != nil && !m.Setting(name).IsEmpty() })
}

// HasFrontend reports whether a network load balancer stands before it.
func (b *Balancer) HasFrontend() bool {
	return slices.ContainsFunc(b.Members, func(m *Member) bool { return ValueOf[bool](m.Setting(EnableFrontend)) })
}

// String is how messages name it.
func (b *Balancer) String() string {
	if b.Explicit {
		return "the IngressGroup " + b.Stack
	}
	return b.Members[0].String()
}

func inRuleOrder(a, b *Member) int {
	order := func(m *Member) int64 { return ValueOf[int64](m.Setting("group.order")) }
	return cmp.Or(cmp.Compare(order(a), order(b)), cmp.Compare(a.Namespace+"/"+a.Name, b.Namespace+"/"+b.Name))
}
