package alb

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/traffic/balancer"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// mention is a place where infrastructure code refers to a load balancer: by its stack tag, or by its name.
type mention struct {
	resource *object.Resource
	at       *value.Node
	// effect says what happens if the load balancer is gone.
	effect string

	tagPrefix, stack string
	// Address has a Name in lower case, and a Host only if the mention is a DNS name.
	balancer.Address
}

var tagPrefixes = [...]string{
	balancer.IngressTags,
	balancer.ServiceTags,
	balancer.AutoIngressTags,
	balancer.AutoServiceTags,
	balancer.GatewayALBTags,
	balancer.GatewayNLBTags,
}

func (m mention) String() string {
	who := m.resource.Address
	if strings.HasPrefix(who, "urn:") {
		who = fmt.Sprintf("%s %q", m.resource.Type[strings.LastIndexByte(m.resource.Type, ':')+1:], m.resource.Name)
	}
	if m.tagPrefix != "" {
		return fmt.Sprintf("%s looks up the load balancer of the stack %q", who, m.stack)
	}
	return fmt.Sprintf("%s refers to the load balancer %q", who, m.Name)
}

// known returns the text of a value that may be compared and shown.
func known(node *value.Node) string {
	if value.HasFillInMarker(node.Str()) {
		return ""
	}
	return node.InClear()
}

// blocks lists what Terraform holds as a list of blocks, and Pulumi as a list or as one map.
func blocks(node *value.Node) []*value.Node {
	if node.Kind() == value.Map {
		return []*value.Node{node}
	}
	return slices.Collect(node.Items())
}

func mentionsIn(resource *object.Resource) (found []mention) {
	in := resource.Inputs
	byName := func(at *value.Node, name, effect string) {
		if name != "" {
			found = append(
				found,
				mention{resource: resource, at: at, effect: effect, Address: balancer.Address{Name: strings.ToLower(name)}},
			)
		}
	}
	switch resource.Type {
	case "aws_lb", "aws_alb", "aws_lbs":
		const effect = "the lookup finds nothing"
		if !resource.Data {
			return nil
		}
		for _, prefix := range tagPrefixes {
			if tag := in.Get("tags", prefix+"/stack"); known(tag) != "" {
				return []mention{{resource: resource, at: tag, effect: effect, tagPrefix: prefix, stack: tag.Str()}}
			} else if tag.Text() != "" || tag != nil && tag != in.Get("tags") {
				return nil
			}
		}
		byName(in.Get("name"), known(in.Get("name")), effect)
		if found == nil {
			byName(in.Get("arn"), balancer.NameInARN(known(in.Get("arn"))), effect)
		}
	case "aws_route53_record", "aws:route53/record:Record":
		hosts := slices.Collect(in.Get("records").Items())
		for _, alias := range slices.Concat(blocks(in.Get("alias")), blocks(in.Get("aliases"))) {
			hosts = append(hosts, alias.Get("name"))
		}
		for _, host := range hosts {
			if address, ok := balancer.ParseAddress(strings.ToLower(known(host))); ok {
				found = append(found, mention{resource: resource, at: host, effect: "the record leads nowhere", Address: address})
			}
		}
	case "aws_cloudwatch_metric_alarm", "aws:cloudwatch/metricAlarm:MetricAlarm":
		metrics := []*value.Node{in}
		for _, query := range slices.Concat(blocks(in.Get("metric_query")), blocks(in.Get("metricQueries"))) {
			metrics = append(metrics, blocks(query.Get("metric"))...)
		}
		for _, metric := range metrics {
			dimension := metric.Get("dimensions", "LoadBalancer")
			byName(dimension, balancer.NameInARN(known(dimension)), "the alarm gets no data")
		}
	}
	return found
}

// ownedName is the name of a load balancer that the infrastructure code makes itself.
func ownedName(resource *object.Resource) string {
	switch resource.Type {
	case "aws_lb", "aws_alb", "aws:lb/loadBalancer:LoadBalancer", "aws:alb/loadBalancer:LoadBalancer":
		for _, fields := range []*value.Node{resource.Outputs, resource.Inputs} {
			if name := fields.Get("name").Str(); name != "" && !resource.Data {
				return strings.ToLower(name)
			}
		}
	}
	return ""
}
