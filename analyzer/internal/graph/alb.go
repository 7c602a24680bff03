package graph

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const (
	// ALBPrefix starts the annotations of the AWS Load Balancer Controller.
	ALBPrefix = "alb.ingress.kubernetes.io/"
	// ActionPrefix and a backend's name make the annotation that defines that action.
	ActionPrefix = ALBPrefix + "actions."

	autoModeController = "eks.amazonaws.com/alb"
	actionPort         = "use-annotation"
)

// isALBByName decides for an Ingress whose IngressClass is not in the input. Alibaba Cloud's
// controller shares the class name and the annotations, with other meanings.
func (s *Scope) isALBByName(class string, ingress *object.Object) bool {
	suggestive := class == "" || strings.Contains(class, "alb") || strings.Contains(class, "aws")
	if class != "alb" && (!suggestive || !hasAnnotationUnder(ingress, ALBPrefix)) && (class == "" || class != s.ALBFlags()["ingress-class"]) {
		return false
	}
	for range s.Visible(kind("alibabacloud.com", "AlbConfig")) {
		return false
	}
	for other := range s.Visible(kinds.IngressClass) {
		if other.Get("spec", "controller").Str() == "ingress.k8s.alibabacloud/alb" {
			return false
		}
	}
	return true
}

func (s *Scope) classParams(ingress, class *object.Object) *object.Object {
	parameters := class.Get("spec", "parameters")
	return s.Find(ingress, object.Key{GroupKind: kind(parameters.Get("apiGroup").Str(), parameters.Get("kind").Str()), Name: parameters.Get("name").Str()})
}

// albSettings gives the target type, and which of its sources decided. It is empty where that is unknown.
func (s *Scope) albSettings(class Class, ingress, service *object.Object) map[string]string {
	settings := func(targetType, from string) map[string]string {
		return map[string]string{"targetType": targetType, "targetTypeFrom": from}
	}
	annotation := func(o *object.Object) *value.Node {
		return Meant(o.Get("metadata", "annotations"), ALBPrefix+"target-type")
	}
	for _, stated := range []struct {
		node *value.Node
		from string
	}{{class.Params.Get("spec", "targetType"), "params"}, {annotation(service), "service"}, {annotation(ingress), "ingress"}} {
		if stated.node.IsSet() {
			return settings(stated.node.Str(), stated.from)
		}
	}
	flags := s.ALBFlags()
	if class.AutoMode {
		return settings("ip", "auto-mode")
	}
	if flagged, given := flags["default-target-type"]; given {
		return settings(flagged, "controller")
	}
	if flags != nil {
		return settings("instance", "controller")
	}
	return settings("instance", "default")
}

// notAnAction passes over a backend that names an annotation, not a Service.
func notAnAction(_ *Scope, ref *Reference) bool { return ref.Port.Name != actionPort }

// Actions lists the names of an Ingress's backends whose port is use-annotation.
func Actions(ingress *object.Object) []*value.Node {
	var names []*value.Node
	for _, edge := range edgesByKind()[kinds.Ingress] {
		if edge.Rule != backendRule {
			continue
		}
		each(ingress.Root, edge.Path, func(holder *value.Node) {
			if name := at(holder, edge.Name); name.Str() != "" && at(holder, edge.Port.Name).Str() == actionPort {
				names = append(names, name)
			}
		})
	}
	return names
}

// ActionEdge is the edge of the Services that a forward action names, inside the JSON of its annotation.
var ActionEdge = sync.OnceValue(func() *Edge {
	return &Edge{
		From: only(kinds.Ingress), Path: "metadata.annotations[" + ActionPrefix + "NAME].forwardConfig.targetGroups[]", Name: "serviceName",
		To: kinds.Service, Port: PortRule{Number: "servicePort", Name: "servicePort"},
		Rule: backendRule, Verb: "forwards to", Shipped: true, sort: "backend",
	}
})

func actionReferences(ingress *object.Object) []*Reference {
	if !hasAnnotationUnder(ingress, ActionPrefix) {
		return nil
	}
	var references []*Reference
	followed := map[string]bool{}
	for _, name := range Actions(ingress) {
		annotation := ingress.Annotation(ActionPrefix + name.Str())
		// The controller reads it with encoding/json too, so field names match in any case.
		var action struct {
			ForwardConfig struct {
				TargetGroups []struct {
					ServiceName string
					ServicePort json.RawMessage
				}
			}
		}
		if followed[name.Str()] || json.Unmarshal([]byte(annotation.Text()), &action) != nil {
			continue
		}
		followed[name.Str()] = true
		for _, target := range action.ForwardConfig.TargetGroups {
			if target.ServiceName == "" {
				continue
			}
			ref := &Reference{
				Edge: ActionEdge(), From: ingress, At: annotation, GroupKind: kinds.Service, name: target.ServiceName,
				Namespace: ingress.Namespace, namespaceGuessed: ingress.NamespaceGuessed, namespaceUnknown: ingress.NamespaceUnknown,
			}
			port := strings.Trim(string(target.ServicePort), `"`)
			if number, err := strconv.ParseInt(port, 10, 32); err == nil {
				ref.Port = Port{Number: number, At: annotation}
			} else if cmp.Or(port, "null") != "null" && !value.HasPlaceholder(port) {
				ref.Port = Port{Name: port, At: annotation}
			}
			references = append(references, ref.settle())
		}
	}
	return references
}
