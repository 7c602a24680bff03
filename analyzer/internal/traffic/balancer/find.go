package balancer

import (
	"cmp"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/traffic"
)

// In lists the load balancers that one unit surely makes.
func In(scope *graph.Scope) []*Balancer {
	all := ofIngresses(scope, func(o *object.Object, class traffic.Class) bool {
		return o.Role == object.Whole && class.Controller == traffic.ALB
	})
	for _, b := range all {
		if b.HasFrontend() {
			front := *b
			front.Type = Network
			front.Behind = b
			front.setScheme(func(m *Member) *Setting { return m.Setting("frontend-nlb-scheme") }, nil)
			all = append(all, &front)
		}
	}
	for _, service := range scope.OfKind(kinds.Service) {
		if service.Role == object.Whole && isTaken(scope, service) {
			all = append(all, ofService(scope, service))
		}
	}
	return all
}

// ConceivableIn lists every load balancer that the objects of a unit may have, whoever wrote them,
// unless the input shows that another controller takes them.
func ConceivableIn(scope *graph.Scope) []*Balancer {
	all := ofIngresses(scope, func(_ *object.Object, class traffic.Class) bool {
		return class.Controller == traffic.ALB || class.Controller == "" && class.Object == nil
	})
	for _, service := range scope.OfKind(kinds.Service) {
		stated := traffic.ServiceType(service)
		if stated == "" || stated == "LoadBalancer" || service.Role == object.Opaque || isTaken(scope, service) {
			all = append(all, ofService(scope, service))
		}
	}
	for _, gateway := range scope.OfKind(kinds.Gateway) {
		all = append(all, alone(&Member{Object: gateway}, Application, GatewayALBTags, GatewayNLBTags))
	}
	return all
}

func alone(m *Member, sort string, tagPrefixes ...string) *Balancer {
	return &Balancer{
		Type: sort, Stack: m.Namespace + "/" + m.Name, StackUnknown: m.NameUnknown || m.NamespaceUnknown || m.Name == "",
		TagPrefixes: tagPrefixes, Members: []*Member{m},
	}
}

func ofIngresses(scope *graph.Scope, taken func(*object.Object, traffic.Class) bool) (all []*Balancer) {
	groups := map[string][]*Balancer{}
	for _, ingress := range scope.OfKind(kinds.Ingress) {
		class := traffic.ClassOf(scope, ingress)
		if !taken(ingress, class) {
			continue
		}
		b := ofIngress(Annotated(ingress, class))
		if b == nil {
			continue
		}
		if b.Explicit && b.Stack != "" {
			if at := slices.IndexFunc(groups[b.Stack], b.sharesControllerWith); at >= 0 {
				groups[b.Stack][at].Members = append(groups[b.Stack][at].Members, b.Members...)
				continue
			}
			groups[b.Stack] = append(groups[b.Stack], b)
		}
		all = append(all, b)
	}
	for _, b := range all {
		slices.SortStableFunc(b.Members, inRuleOrder)
		b.setScheme(func(m *Member) *Setting { return m.Setting(schemeAnnotation) }, scope)
	}
	return all
}

// ofIngress returns nil if the group's name is not valid, since the Ingress then gets no load balancer.
func ofIngress(m *Member) *Balancer {
	b := alone(m, Application, IngressTags)
	if m.Class.AutoMode {
		b.TagPrefixes = []string{AutoIngressTags}
	} else if m.Class.Object == nil {
		b.TagPrefixes = append(b.TagPrefixes, AutoIngressTags)
	}
	switch group := m.Setting(GroupAnnotation); {
	case group == nil:
	case group.Problem != nil:
		return nil
	case group.Node.IsSecret():
		b.Explicit = true
		b.Stack = ""
		b.StackUnknown = true
	default:
		b.Explicit = true
		b.Stack = group.Node.Text()
		b.StackUnknown = group.Value == nil
	}
	return b
}

func (b *Balancer) sharesControllerWith(other *Balancer) bool {
	return b.AutoMode() == other.AutoMode() && b.SharesClusterWith(other)
}

// SharesClusterWith compares two load balancers of one unit.
func (b *Balancer) SharesClusterWith(other *Balancer) bool {
	return b.Members[0].Cluster.Relate(other.Members[0].Cluster) == object.SameCluster
}

// setScheme falls back on the controller's flag, if a scope is given.
func (b *Balancer) setScheme(setting func(*Member) *Setting, scope *graph.Scope) {
	b.Scheme, b.SchemeStated = b.agreed(setting)
	if b.SchemeStated {
		return
	}
	b.Scheme = Internal
	if scope == nil || b.AutoMode() {
		return
	}
	if flagged, given := traffic.ALBFlags(scope)["default-load-balancer-scheme"]; given {
		valid, _ := scheme(flagged)
		b.Scheme, _ = valid.(string)
	}
}

const (
	serviceClass     = "service.k8s.aws/nlb"
	autoServiceClass = "eks.amazonaws.com/nlb"
)

// isTaken reports whether the controller makes a load balancer for a Service.
// A plain LoadBalancer Service may be in any cloud, so it counts only if the controller is in the input.
func isTaken(scope *graph.Scope, service *object.Object) bool {
	if class := service.Get("spec", "loadBalancerClass"); class.Text() != "" {
		return class.Str() == serviceClass || class.Str() == autoServiceClass
	}
	sort, targets := service.Annotation(ServicePrefix+"type").Str(), service.Annotation(
		ServicePrefix+"nlb-target-type",
	).Text() != ""
	if sort == "nlb-ip" || sort == "external" && targets {
		return true
	}
	if traffic.ServiceType(service) != "LoadBalancer" {
		return false
	}
	return sort == "external" ||
		(targets || service.Annotation(ServicePrefix+schemeAnnotation).Text() != "" || traffic.ALBFlags(scope) != nil) &&
			!isInTree(service)
}

// isInTree looks for the marks of Kubernetes' own cloud provider, which keeps the Services that are
// older than the controller's webhook: a name of its making, or a value that only it accepts.
func isInTree(service *object.Object) bool {
	return service.Annotation(ServicePrefix+"internal").Str() == "0.0.0.0/0" ||
		slices.ContainsFunc((&Member{Object: service}).Hostnames(), func(hostname string) bool {
			address, _ := ParseAddress(hostname)
			return isInTreeName(address.Name)
		})
}

func ofService(scope *graph.Scope, service *object.Object) *Balancer {
	b := alone(serviceMember(service), Network, ServiceTags, AutoServiceTags)
	switch service.Get("spec", "loadBalancerClass").Str() {
	case serviceClass:
		b.TagPrefixes = []string{ServiceTags}
	case autoServiceClass:
		b.TagPrefixes = []string{AutoServiceTags}
	}
	b.setScheme(func(m *Member) *Setting {
		return cmp.Or(m.Setting(schemeAnnotation), formerScheme(m.Setting("internal")))
	}, scope)
	return b
}

// formerScheme turns the older annotation, which is true or false, into a scheme.
func formerScheme(internal *Setting) *Setting {
	if internal == nil || internal.Value == nil {
		return internal
	}
	if ValueOf[bool](internal) {
		return &Setting{Value: Internal}
	}
	return &Setting{Value: InternetFacing}
}
