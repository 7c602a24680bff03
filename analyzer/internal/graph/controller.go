package graph

import (
	"slices"
	"strconv"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// The controllers that klint tells apart, as policies read them. An unknown one has an empty name.
const (
	IngressNginx       = "ingress-nginx"
	Traefik            = "traefik"
	ALB                = "alb"
	GKE                = "gke"
	Contour            = "contour"
	Gateway            = "gateway"
	APIServer          = "apiserver"
	Istio              = "istio"
	OpenShift          = "openshift"
	TargetGroupBinding = "target-group-binding"
)

const classAnnotation = "kubernetes.io/ingress.class"

// Controller is what carries a backend's traffic, with the settings that the input shows.
type Controller struct {
	Name     string
	Settings map[string]string
}

// Backend is one resolved edge to a Service.
type Backend struct {
	Reference  *Reference
	Service    *object.Object
	Controller Controller
}

// Backends lists the unit's resolved edges to Services.
func (s *Scope) Backends() []Backend { return s.backends() }

func (s *Scope) findBackends() []Backend {
	var backends []Backend
	var services PerGroup[struct{}, *object.Object]
	for ref := range s.ReferencesFor(backendRule) {
		service := services.Get(ref.Targets, struct{}{}, func() *object.Object { return serviceOf(ref) })
		if service != nil {
			backends = append(backends, Backend{ref, service, s.controllerOf(ref, service)})
		}
	}
	return backends
}

// serviceOf picks the target to judge. Of alternatives one that fits is enough, so it is the one of the most capable type.
func serviceOf(ref *Reference) *object.Object {
	var best *object.Object
	rank := func(service *object.Object) int {
		return slices.Index([]string{"ExternalName", "ClusterIP", "LoadBalancer", "NodePort"}, ServiceType(service))
	}
	for _, service := range ref.Targets {
		if service.Role == object.Opaque || ServiceType(service) == "" || service.Role == object.Fragment && service.Get("spec", "type") != nil {
			return nil
		}
		if service.Role != object.Fragment && (best == nil || rank(service) >= rank(best)) {
			best = service
		}
	}
	return best
}

// ServiceType is empty where it is unknown.
func ServiceType(service *object.Object) string {
	stated := service.Get("spec", "type")
	if !stated.IsSet() || stated.Kind() == value.String && stated.Str() == "" {
		return "ClusterIP"
	}
	if stated.IsSecret() || !known(stated) {
		return ""
	}
	return stated.Str()
}

func (s *Scope) controllerOf(ref *Reference, service *object.Object) Controller {
	controller := Controller{Name: ref.Edge.controller}
	switch {
	case ref.From.GroupKind == kinds.Ingress:
		class := s.ClassOf(ref.From)
		controller.Name = class.Controller
		if class.Controller == ALB {
			controller.Settings = s.albSettings(class, ref.From, service)
		}
	case controller.Name == Gateway:
		controller.Settings = map[string]string{"controllerName": s.gatewayController(ref.From)}
	case controller.Name == TargetGroupBinding:
		controller.Settings = map[string]string{"targetType": ref.From.Get("spec", "targetType").Str()}
	}
	if controller.Name == Traefik {
		native := ref.Holder.Get("nativeLB").IsTrue() || service.Annotation("traefik.ingress.kubernetes.io/service.nativelb").Str() == "true"
		controller.Settings = map[string]string{"nativeLB": strconv.FormatBool(native)}
	}
	return controller
}

// Class is what an Ingress's class tells.
type Class struct {
	// Name is empty where the Ingress names none and the input has no default.
	Name    string
	Unknown bool
	// Object is the IngressClass, if the input has it.
	Object     *object.Object
	Controller string
	// AutoMode marks EKS Auto Mode's ALB controller, and Params are its IngressClassParams.
	AutoMode bool
	Params   *object.Object
}

var classControllers = map[string]string{
	"k8s.io/ingress-nginx": IngressNginx, "traefik.io/ingress-controller": Traefik, "ingress.k8s.aws/alb": ALB, autoModeController: ALB,
}

// ClassOf finds an Ingress's controller: from its IngressClass if the input has it, else from the class's name.
func (s *Scope) ClassOf(ingress *object.Object) Class {
	stated, byAnnotation := ingress.Get("spec", "ingressClassName"), ingress.Annotation(classAnnotation).Text() != ""
	if byAnnotation {
		stated = ingress.Annotation(classAnnotation)
	}
	class := Class{Name: stated.Str(), Unknown: !known(stated)}
	switch {
	case class.Unknown:
		return class
	case class.Name != "":
		class.Object = s.Find(ingress, object.Key{GroupKind: kinds.IngressClass, Name: class.Name})
	default:
		if class.Object = s.defaultClass(); class.Object != nil {
			class.Name = class.Object.Name
		}
	}
	name := class.Object.Get("spec", "controller").Str()
	switch {
	case name == "":
		class.Controller = s.controllerByName(class.Name, ingress)
	case strings.HasPrefix(name, "projectcontour.io/"):
		class.Controller = Contour
	case strings.HasPrefix(name, "k8s.io/") && strings.Contains(name, "nginx"):
		class.Controller = IngressNginx
	default:
		class.Controller, class.AutoMode = classControllers[name], name == autoModeController
	}
	if class.Controller == ALB && class.Object != nil && !byAnnotation {
		class.Params = s.classParams(ingress, class.Object)
	}
	return class
}

func (s *Scope) defaultClass() *object.Object {
	return firstWhere(s.OfKind(kinds.IngressClass), func(class *object.Object) bool {
		return class.Annotation("ingressclass.kubernetes.io/is-default-class").Text() == "true"
	})
}

func (s *Scope) controllerByName(class string, ingress *object.Object) string {
	if class == "nginx" {
		return IngressNginx
	}
	words := nearmiss.Words(class)
	switch {
	case s.isALBByName(class, ingress):
		return ALB
	case slices.Contains(words, "nginx"), class == "" && hasAnnotationUnder(ingress, "nginx.ingress.kubernetes.io/"):
		return IngressNginx
	case slices.Contains(words, "traefik"):
		return Traefik
	case slices.Contains(words, "contour"):
		return Contour
	case class == "gce" || class == "gce-internal",
		class == "" && (hasAnnotationUnder(ingress, "networking.gke.io/") || hasAnnotationUnder(ingress, "kubernetes.io/ingress.global-static-ip-name")):
		return GKE
	}
	return ""
}

func hasAnnotationUnder(o *object.Object, prefix string) bool {
	for key := range o.Get("metadata", "annotations").Fields() {
		if strings.HasPrefix(key, prefix) {
			return true
		}
	}
	return false
}

// gatewayController is the controllerName of the class that all a route's Gateways share, or empty.
func (s *Scope) gatewayController(route *object.Object) string {
	var names []string
	for _, ref := range s.byReferrer[route] {
		if ref.GroupKind != kinds.Gateway {
			continue
		}
		if len(ref.Targets) == 0 {
			return ""
		}
		for _, gateway := range ref.Targets {
			className := gateway.Get("spec", "gatewayClassName").Str()
			class := s.Find(route, object.Key{GroupKind: gatewayClass, Name: className})
			name := class.Get("spec", "controllerName").Str()
			if class == nil && className == Traefik {
				name = "traefik.io/gateway-controller"
			}
			names = append(names, name)
		}
	}
	if names = slices.Compact(names); len(names) != 1 {
		return ""
	}
	return names[0]
}
