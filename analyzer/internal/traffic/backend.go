// Package traffic works out which controller serves a route, and with which settings. Its package balancer works out
// the load balancers that the AWS Load Balancer Controller makes.
package traffic

import (
	"slices"
	"strconv"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// The controllers that klint treats apart, as policies read them. The registry's rows name further ones.
// An unknown controller has an empty name.
const (
	IngressNginx       = "ingress-nginx"
	Traefik            = "traefik"
	ALB                = "alb"
	GKE                = "gke"
	Contour            = "contour"
	Gateway            = "gateway"
	TargetGroupBinding = "target-group-binding"
)

// ParentUsage marks the registry's rows by which a route or a ListenerSet names its parent.
const ParentUsage = "parent"

// Controller is what carries a backend's traffic, with the settings that the input shows.
type Controller struct {
	Name     string
	Settings map[string]string
}

// Backend is one resolved reference from a route, a webhook or the like to a Service.
type Backend struct {
	Reference  *graph.Reference
	Service    *object.Object
	Controller Controller
}

// Backends lists those of a unit.
func Backends(scope *graph.Scope) []Backend { return graph.Derived(scope, findBackends) }

func findBackends(scope *graph.Scope) []Backend {
	var backends []Backend
	var services graph.PerGroup[struct{}, *object.Object]
	for ref := range scope.ReferencesFor(registry.BackendRule) {
		service := services.Get(ref.Targets, struct{}{}, func() *object.Object { return serviceToJudge(ref.Targets) })
		if service != nil && !OnlyRedirects(scope, ref.From) {
			backends = append(backends, Backend{ref, service, controllerOf(scope, ref, service)})
		}
	}
	return backends
}

// serviceToJudge picks one of the copies of a Service, or nil if its type is unknown. Of alternatives it is enough
// that one fits, so it picks that of the most capable type.
func serviceToJudge(copies []*object.Object) *object.Object {
	rank := func(service *object.Object) int {
		return slices.Index([]string{"ExternalName", "ClusterIP", "LoadBalancer", "NodePort"}, ServiceType(service))
	}
	var best *object.Object
	for _, service := range copies {
		patchesType := service.Role == object.Fragment && service.Get("spec", "type") != nil
		if service.Role == object.Opaque || ServiceType(service) == "" || patchesType {
			return nil
		}
		if service.Role != object.Fragment && (best == nil || rank(service) >= rank(best)) {
			best = service
		}
	}
	return best
}

// ServiceType returns a Service's type, or the empty string where that is unknown.
func ServiceType(service *object.Object) string {
	stated := service.Get("spec", "type")
	if !stated.IsSet() || stated.Kind() == value.String && stated.Str() == "" {
		return "ClusterIP"
	}
	if stated.IsSecret() || !graph.IsKnown(stated) {
		return ""
	}
	return stated.Str()
}

func controllerOf(scope *graph.Scope, ref *graph.Reference, service *object.Object) Controller {
	controller := Controller{Name: ref.Edge.Controller}
	switch {
	case ref.From.GroupKind == kinds.Ingress:
		class := ClassOf(scope, ref.From)
		controller.Name = class.Controller
		if class.Controller == ALB {
			controller.Settings = albSettings(scope, class, ref.From, service)
		}
	case controller.Name == Gateway:
		controller.Settings = map[string]string{"controllerName": gatewayController(scope, ref.From)}
	case controller.Name == TargetGroupBinding:
		controller.Settings = map[string]string{"targetType": ref.From.Get("spec", "targetType").Str()}
	}
	if controller.Name == Traefik {
		annotated := service.Annotation("traefik.ingress.kubernetes.io/service.nativelb").Str() == "true"
		// Only the provider for Ingresses reads a Service's annotations.
		native := annotated && ref.From.GroupKind == kinds.Ingress || ref.Holder.Get("nativeLB").IsTrue()
		controller.Settings = map[string]string{"nativeLB": strconv.FormatBool(native)}
	}
	return controller
}

// gatewayController returns the controllerName that the classes of all a route's Gateways share, if there is one.
func gatewayController(scope *graph.Scope, route *object.Object) string {
	var names []string
	for _, ref := range scope.ReferencesOf(route) {
		if ref.GroupKind != kinds.Gateway {
			continue
		}
		if len(ref.Targets) == 0 {
			return ""
		}
		for _, gateway := range ref.Targets {
			className := gateway.Get("spec", "gatewayClassName").Str()
			class := scope.Find(route, object.Key{GroupKind: kinds.GatewayClass, Name: className})
			name := class.Get("spec", "controllerName").Str()
			if class == nil && className == Traefik {
				name = "traefik.io/gateway-controller"
			}
			names = append(names, name)
		}
	}
	names = slices.Compact(names)
	if len(names) != 1 {
		return ""
	}
	return names[0]
}

// TakesUnlistedPort reports whether the backend works with a port that its Service does not list. That is so for an
// ExternalName Service, unless the controller looks the port up.
func (b Backend) TakesUnlistedPort() bool {
	if ServiceType(b.Service) != "ExternalName" {
		return false
	}
	byNumber := b.Reference.Port.Name == ""
	switch b.Controller.Name {
	case Contour:
		return false
	case Traefik:
		return byNumber && b.Reference.From.GroupKind != kinds.Ingress
	case IngressNginx:
		return byNumber
	}
	return true
}
