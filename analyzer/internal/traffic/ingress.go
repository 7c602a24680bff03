package traffic

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

const (
	classAnnotation = "kubernetes.io/ingress.class"
	nginxPrefix     = "nginx.ingress.kubernetes.io/"
	routerPrefix    = "traefik.ingress.kubernetes.io/router."
)

// Class is what an Ingress's class tells.
type Class struct {
	// Name is empty where the Ingress names none and the input has no default.
	Name    string
	Unknown bool
	// Object is the IngressClass, if the input has it.
	Object     *object.Object
	Controller string
	// AutoMode marks the ALB controller of EKS Auto Mode.
	AutoMode bool
	// Params are the IngressClassParams of an ALB controller.
	Params *object.Object
}

// ClassOf finds an Ingress's controller: from its IngressClass if the input has it, and else from the class's name.
func ClassOf(scope *graph.Scope, ingress *object.Object) Class {
	stated := ingress.Get("spec", "ingressClassName")
	byAnnotation := ingress.Annotation(classAnnotation).Text() != ""
	if byAnnotation {
		stated = ingress.Annotation(classAnnotation)
	}
	class := Class{Name: stated.Str(), Unknown: !graph.IsKnown(stated)}
	switch {
	case class.Unknown:
		return class
	case class.Name != "":
		class.Object = scope.Find(ingress, object.Key{GroupKind: kinds.IngressClass, Name: class.Name})
	default:
		class.Object = defaultClass(scope)
		if class.Object != nil {
			class.Name = class.Object.Name
		}
	}
	if name := class.Object.Get("spec", "controller").Str(); name != "" {
		class.Controller = controllerNamed(name)
		class.AutoMode = name == autoModeController
	} else {
		class.Controller = guessController(scope, class.Name, ingress)
	}
	if class.Controller == ALB && class.Object != nil && !byAnnotation {
		class.Params = classParams(scope, ingress, class.Object)
	}
	return class
}

func defaultClass(scope *graph.Scope) *object.Object {
	for _, class := range scope.OfKind(kinds.IngressClass) {
		if class.Annotation("ingressclass.kubernetes.io/is-default-class").Text() == "true" {
			return class
		}
	}
	return nil
}

// controllerNamed goes by the spec.controller of an IngressClass.
func controllerNamed(name string) string {
	switch {
	case strings.HasPrefix(name, "projectcontour.io/"):
		return Contour
	case strings.HasPrefix(name, "k8s.io/") && strings.Contains(name, "nginx"):
		return IngressNginx
	case name == "traefik.io/ingress-controller":
		return Traefik
	case name == "ingress.k8s.aws/alb" || name == autoModeController:
		return ALB
	}
	return ""
}

// guessController goes by the name of a class that is not in the input, or by the annotations if there is no class.
func guessController(scope *graph.Scope, class string, ingress *object.Object) string {
	words := nearmiss.Words(class)
	annotated := func(prefix string) bool { return class == "" && hasAnnotationUnder(ingress, prefix) }
	switch {
	case class == "nginx":
		return IngressNginx
	case looksLikeALB(scope, class, ingress):
		return ALB
	case slices.Contains(words, "nginx"), annotated(nginxPrefix):
		return IngressNginx
	case slices.Contains(words, "traefik"):
		return Traefik
	case slices.Contains(words, "contour"):
		return Contour
	case class == "gce", class == "gce-internal",
		annotated("networking.gke.io/"), annotated("kubernetes.io/ingress.global-static-ip-name"):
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

// HasOwnAddress reports whether the controller gives each Ingress, or each group of them, a load balancer of its own.
func (c Class) HasOwnAddress() bool {
	isTailscale := c.Name == "tailscale" || c.Object.Get("spec", "controller").Str() == "tailscale.com/ts-ingress"
	return c.Controller == ALB || c.Controller == GKE || isTailscale
}

// IsMeantToOverlap reports whether the Ingress is a canary, or one that its controller merges with others.
func IsMeantToOverlap(ingress *object.Object) bool {
	canary := ingress.Annotation(nginxPrefix + "canary")
	return canary != nil && canary.Text() != "false" || ingress.Annotation("nginx.org/mergeable-ingress-type") != nil
}

// StatesCanary reports whether the Ingress has ingress-nginx's canary annotation, even if that says "false".
func StatesCanary(ingress *object.Object) bool {
	return ingress.Annotation(nginxPrefix+"canary") != nil
}

// Conditions stands for all that a request must meet beside the host and the path. Ingresses that differ in it do not
// compete. Traefik tells routers apart by their entry points and by TLS, and Kong by methods and headers.
func Conditions(ingress *object.Object, class Class) (conditions string, isKnown bool) {
	var all []string
	for key, annotation := range ingress.Get("metadata", "annotations").Fields() {
		switch {
		case key == routerPrefix+"entrypoints":
			all = append(all, key+"="+annotation.Text())
		case class.Controller == IngressNginx:
			continue
		case strings.HasPrefix(key, routerPrefix+"tls") && annotation.Text() != "false":
			all = append(all, "tls")
		case key == "konghq.com/methods", strings.HasPrefix(key, "konghq.com/headers."):
			all = append(all, key+"="+annotation.Text())
		default:
			continue
		}
		if !graph.IsKnown(annotation) || annotation.IsSecret() {
			return "", false
		}
	}
	slices.Sort(all)
	return strings.Join(slices.Compact(all), "\n"), true
}

// OnlyRedirects reports whether ingress-nginx answers every request of an Ingress itself, so that no backend is used.
func OnlyRedirects(scope *graph.Scope, o *object.Object) bool {
	if o.GroupKind != kinds.Ingress || o.Get("metadata", "annotations").Len() == 0 {
		return false
	}
	rewritten := o.Annotation(nginxPrefix + "rewrite-target").Text()
	isURL := func(scheme string) bool { return strings.HasPrefix(rewritten, scheme) }
	redirects := o.Annotation(nginxPrefix+"permanent-redirect").Text() != "" ||
		o.Annotation(nginxPrefix+"temporal-redirect").Text() != "" ||
		slices.ContainsFunc([]string{"http://", "https://", "$scheme"}, isURL)
	return redirects && slices.Contains([]string{IngressNginx, ""}, ClassOf(scope, o).Controller)
}
