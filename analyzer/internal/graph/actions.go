package graph

import (
	"encoding/json"
	"strconv"
	"strings"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// An Ingress's backend may name an action of the AWS Load Balancer Controller in place of a Service. The action is JSON
// in an annotation, and may name Services in turn. No path of the registry leads into JSON, so those are read here.
const (
	// ActionPrefix and a backend's name make the annotation that defines that action.
	ActionPrefix = "alb.ingress.kubernetes.io/actions."
	// actionPort is the port name that marks such a backend.
	actionPort = "use-annotation"
)

// ActionEdge describes the references from a forward action to its Services.
var ActionEdge = sync.OnceValue(func() *registry.Edge {
	return &registry.Edge{
		From:            []kinds.GroupKind{kinds.Ingress},
		Path:            registry.NewPath("metadata.annotations[" + ActionPrefix + "NAME].forwardConfig.targetGroups[]"),
		Name:            registry.NewPath("serviceName"),
		To:              kinds.Service,
		Port:            &registry.Port{Number: registry.NewPath("servicePort"), Name: registry.NewPath("servicePort")},
		Rule:            registry.BackendRule,
		Verb:            "forwards to",
		ExpectedInInput: true,
		Usage:           "backend",
	}
})

func (r *Reference) namesAction() bool {
	return r.From.GroupKind == kinds.Ingress && r.Port.Name == actionPort
}

// Actions lists the names of those backends of an Ingress that are actions.
func Actions(ingress *object.Object) []*value.Node {
	var names []*value.Node
	for _, edge := range registry.EdgesFrom(kinds.Ingress) {
		if edge.Port == nil {
			continue
		}
		edge.Path.Each(ingress.Root, func(holder *value.Node) {
			name := edge.Name.Field(holder)
			if name.Str() != "" && edge.Port.Name.Field(holder).Str() == actionPort {
				names = append(names, name)
			}
		})
	}
	return names
}

// action is read with encoding/json, as the controller reads it, so that field names match in any case.
type action struct {
	ForwardConfig struct {
		TargetGroups []struct {
			ServiceName string
			ServicePort json.RawMessage
		}
	}
}

func (s *Scope) actionReferences(ingress *object.Object) []*Reference {
	var references []*Reference
	followed := map[string]bool{}
	for _, name := range Actions(ingress) {
		annotation := ingress.Annotation(ActionPrefix + name.Str())
		var defined action
		if followed[name.Str()] || json.Unmarshal([]byte(annotation.Text()), &defined) != nil {
			continue
		}
		followed[name.Str()] = true
		for _, target := range defined.ForwardConfig.TargetGroups {
			if target.ServiceName == "" {
				continue
			}
			ref := newReference(ActionEdge(), ingress)
			ref.At = annotation
			ref.name = target.ServiceName
			ref.Port = actionTargetPort(target.ServicePort, annotation)
			s.complete(ref)
			references = append(references, ref)
		}
	}
	return references
}

func actionTargetPort(written json.RawMessage, annotation *value.Node) Port {
	port := strings.Trim(string(written), `"`)
	if number, err := strconv.ParseInt(port, 10, 32); err == nil {
		return Port{Number: number, At: annotation}
	}
	if port == "" || port == "null" || value.HasPlaceholder(port) {
		return Port{}
	}
	return Port{Name: port, At: annotation}
}
