package balancer

import (
	"math"
	"strings"
	"sync"
)

// ServicePrefix starts the annotations of a Service that gets a network load balancer.
const ServicePrefix = "service.beta.kubernetes.io/aws-load-balancer-"

// Merge is how the values of a group's members come together.
type Merge uint8

const (
	// Apart values concern one member, or are simply united.
	Apart Merge = iota
	// Exclusive values must be equal wherever they are set.
	Exclusive
	// PerKey maps are united, and a key must have one value.
	PerKey
	// PerPort values must be equal among the members that share a listener.
	PerPort
)

// Spec is what the controller makes of one annotation.
type Spec struct {
	// Name ends in a dot for a family of annotations, such as "actions.".
	Name  string
	Merge Merge
	// OnService is true if the controller reads it on a backend Service too, where it wins.
	OnService bool
	// NotInAutoMode is true if EKS Auto Mode ignores it.
	NotInAutoMode bool

	read reader
	// params is the field of IngressClassParams that overrides it.
	params []string
}

// The annotations that more than one file asks for.
const (
	NameAnnotation   = "load-balancer-name"
	GroupAnnotation  = "group.name"
	ListenPorts      = "listen-ports"
	SSLRedirect      = "ssl-redirect"
	SecurityGroups   = "security-groups"
	MutualAuth       = "mutual-authentication"
	EnableFrontend   = "enable-frontend-nlb"
	schemeAnnotation = "scheme"
)

// specs holds the annotations of version 3.5 of the controller.
// Ranges that it leaves to AWS are those of the ELBv2 API.
var specs = sync.OnceValue(func() map[string]*Spec {
	all := map[string]*Spec{}
	// A name may be followed by "=" and the field of the params.
	add := func(shared Spec, read reader, names string) {
		for entry := range strings.FieldsSeq(names) {
			spec := shared
			name, field, overridable := strings.Cut(entry, "=")
			spec.Name = name
			spec.read = read
			if overridable {
				spec.params = strings.Split(field, ".")
			}
			all[name] = &spec
		}
	}
	var (
		own, exclusive, perKey = Spec{}, Spec{Merge: Exclusive}, Spec{Merge: PerKey}
		perPort, target        = Spec{Merge: PerPort}, Spec{OnService: true}
		anyInteger             = integer(math.MinInt32, math.MaxInt32)
		protocol               = oneOf("HTTP", "HTTPS")
	)

	add(Spec{NotInAutoMode: true}, groupName, "group.name=group.name")
	add(own, integer(-1000, 1000), "group.order")
	add(own, boolean, "create-acm-cert use-regex-path-match")
	add(own, anyText, "acm-pca-arn dry-run-plan")
	add(own, unordered, "certificate-arn=certificateArn")
	add(own, document[action], "actions.")
	add(own, document[[]condition], "conditions.")
	add(own, document[[]transform], "transforms.")
	add(own, document[tokenCheck], "jwt-validation")

	add(exclusive, balancerName, "load-balancer-name=loadBalancerName")
	add(exclusive, scheme, "scheme=scheme frontend-nlb-scheme")
	add(exclusive, oneOf("ipv4", "dualstack", "dualstack-without-public-ipv4"), "ip-address-type=ipAddressType")
	add(exclusive, unordered, "subnets=subnets frontend-nlb-subnets")
	add(exclusive, ordered, "security-groups frontend-nlb-security-groups frontend-nlb-eip-allocations")
	add(exclusive, boolean, "manage-backend-security-group-rules enable-frontend-nlb")
	add(exclusive, someText, "customer-owned-ipv4-pool")
	add(exclusive, anyText, "ipam-ipv4-pool-id=ipamConfiguration.ipv4IPAMPoolId wafv2-acl-arn=wafv2AclArn wafv2-acl-name=wafv2AclName")
	add(exclusive, anyInteger, "ssl-redirect=sslRedirectPort")
	add(exclusive, pairs, "frontend-nlb-attributes frontend-nlb-tags")
	add(Spec{Merge: Exclusive, NotInAutoMode: true}, anyText, "waf-acl-id web-acl-id")
	add(Spec{Merge: Exclusive, NotInAutoMode: true}, boolean, "shield-advanced-protection")

	add(Spec{Merge: PerKey, OnService: true}, pairs, "tags=tags")
	add(perKey, pairs, "load-balancer-attributes=loadBalancerAttributes listener-attributes.=listeners")
	add(perKey, capacity, "minimum-load-balancer-capacity=minimumLoadBalancerCapacity")
	add(perKey, portMapping, "frontend-nlb-listener-port-mapping")

	add(own, listeners, "listen-ports")
	add(perPort, cidrs, "inbound-cidrs=inboundCIDRs")
	add(perPort, unordered, "security-group-prefix-lists=prefixListsIDs")
	add(perPort, anyText, "ssl-policy=sslPolicy frontend-nlb-healthcheck-path")
	add(perPort, clientChecks, "mutual-authentication")
	add(perPort, numberedPort, "frontend-nlb-healthcheck-port")
	add(perPort, protocol, "frontend-nlb-healthcheck-protocol")
	add(perPort, integer(5, 300), "frontend-nlb-healthcheck-interval-seconds")
	add(perPort, integer(2, 120), "frontend-nlb-healthcheck-timeout-seconds")
	add(perPort, integer(2, 10), "frontend-nlb-healthcheck-healthy-threshold-count frontend-nlb-healthcheck-unhealthy-threshold-count")
	add(perPort, codes, "frontend-nlb-healthcheck-success-codes")

	add(target, oneOf("instance", "ip"), "target-type=targetType")
	add(target, protocol, "backend-protocol healthcheck-protocol")
	add(target, oneOf("HTTP1", "HTTP2", "GRPC"), "backend-protocol-version")
	add(target, pairs, "target-node-labels target-group-attributes")
	add(target, boolean, "multi-cluster-target-group")
	add(target, anyInteger, "target-control-port.")
	add(target, anyPort, "healthcheck-port")
	add(target, anyText, "healthcheck-path auth-scope auth-session-cookie")
	add(target, integer(5, 300), "healthcheck-interval-seconds")
	add(target, integer(2, 120), "healthcheck-timeout-seconds")
	add(target, integer(2, 10), "healthy-threshold-count unhealthy-threshold-count")
	add(target, codes, "success-codes")
	add(target, oneOf("none", "oidc", "cognito"), "auth-type")
	add(target, oneOf("authenticate", "allow", "deny"), "auth-on-unauthenticated-request")
	add(target, integer(math.MinInt64, math.MaxInt64), "auth-session-timeout")
	add(target, document[cognito], "auth-idp-cognito")
	add(target, document[openID], "auth-idp-oidc")
	return all
})

// specOf returns nil for a name that the controller does not read.
func specOf(name string) *Spec {
	if spec := specs()[name]; spec != nil {
		return spec
	}
	return specs()[name[:strings.IndexByte(name, '.')+1]]
}

// serviceSpecs are those annotations of a Service that decide which load balancer it gets.
var serviceSpecs = [...]Spec{
	{Name: "name", read: balancerName},
	{Name: schemeAnnotation, read: scheme},
	{Name: "internal", read: boolean},
}
