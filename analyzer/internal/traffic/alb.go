package traffic

import (
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// ALBPrefix starts the annotations of the AWS Load Balancer Controller.
const ALBPrefix = "alb.ingress.kubernetes.io/"

const autoModeController = "eks.amazonaws.com/alb"

// looksLikeALB decides for an Ingress whose IngressClass is not in the input.
func looksLikeALB(scope *graph.Scope, class string, ingress *object.Object) bool {
	suggestive := class == "" || strings.Contains(class, "alb") || strings.Contains(class, "aws")
	fits := class == "alb" ||
		suggestive && hasAnnotationUnder(ingress, ALBPrefix) ||
		class != "" && class == ALBFlags(scope)["ingress-class"]
	return fits && !usesAlibabaCloud(scope)
}

// usesAlibabaCloud looks for that cloud's controller, which has the same class name and annotations with other
// meanings.
func usesAlibabaCloud(scope *graph.Scope) bool {
	for range scope.Visible(kinds.GroupKind{Group: "alibabacloud.com", Kind: "AlbConfig"}) {
		return true
	}
	for class := range scope.Visible(kinds.IngressClass) {
		if class.Get("spec", "controller").Str() == "ingress.k8s.alibabacloud/alb" {
			return true
		}
	}
	return false
}

func classParams(scope *graph.Scope, ingress, class *object.Object) *object.Object {
	parameters := class.Get("spec", "parameters")
	kind := kinds.GroupKind{Group: parameters.Get("apiGroup").Str(), Kind: parameters.Get("kind").Str()}
	return scope.Find(ingress, object.Key{GroupKind: kind, Name: parameters.Get("name").Str()})
}

// albSettings gives the target type, which is empty where it is unknown, and says which source decided it.
func albSettings(scope *graph.Scope, class Class, ingress, service *object.Object) map[string]string {
	settings := func(targetType, from string) map[string]string {
		return map[string]string{"targetType": targetType, "targetTypeFrom": from}
	}
	annotation := func(o *object.Object) *value.Node {
		return object.FieldOrTypo(o.Get("metadata", "annotations"), ALBPrefix+"target-type")
	}
	if stated := class.Params.Get("spec", "targetType"); stated.IsSet() {
		return settings(stated.Str(), "params")
	}
	if stated := annotation(service); stated.IsSet() {
		return settings(stated.Str(), "service")
	}
	if stated := annotation(ingress); stated.IsSet() {
		return settings(stated.Str(), "ingress")
	}
	if class.AutoMode {
		return settings("ip", "auto-mode")
	}
	flags := ALBFlags(scope)
	if flagged, given := flags["default-target-type"]; given {
		return settings(flagged, "controller")
	}
	if flags != nil {
		return settings("instance", "controller")
	}
	return settings("instance", "default")
}
