package validate

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// misnamedPaths are the starts of paths that the server gives for a kind, and that no manifest has.
var misnamedPaths = [...]struct{ kind, given, written string }{
	{"ConfigMap", "[]", "data"},
	{"Ingress", "annotations.", "metadata.annotations."},
	{"Node", "metadata.taints", "spec.taints"},
	{"CustomResourceDefinition", "spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig"},
	{"CustomResourceDefinition", "spec.conversion.conversionReviewVersions", "spec.conversion.webhook.conversionReviewVersions"},
}

// fieldOf is the error's path, in the manifest's words where these always differ.
func (ov *objectValidator) fieldOf(err *field.Error) string {
	if ov.isCustom() {
		return err.Field
	}
	for _, misnamed := range misnamedPaths {
		if rest, found := strings.CutPrefix(err.Field, misnamed.given); found && misnamed.kind == ov.object.Kind {
			return misnamed.written + rest
		}
	}
	return strings.Replace(err.Field, ".resources[storage]", ".resources.requests[storage]", 1)
}

// asWritten turns a path in the server's internal types into one in the manifest, where they differ.
func (ov *objectValidator) asWritten(at path) path {
	root := ov.object.Root
	if at.exists(root) {
		return at
	}
	for i, s := range at {
		before, after := at[:i], at[i+1:]
		var moved path
		switch s.key {
		case "labels", "annotations":
			moved = slices.Concat(before.child("metadata", s.key), after)
		case "securityContext", "persistentVolumeSource", "volumeSource":
			moved = slices.Concat(before, after)
		case "data":
			moved = slices.Concat(before.child("stringData"), after)
		case "metrics":
			moved = before.child("targetCPUUtilizationPercentage")
		case "serviceAccountName":
			moved = before.child("serviceAccount")
		case "clusterIPs":
			moved = before.child("clusterIP")
		case "validation", "subresources", "additionalPrinterColumns", "selectableFields":
			// Inside the server, a CRD whose versions agree keeps these once for all.
			moved = append(before.child("versions"), step{item: true}, step{key: strings.Replace(s.key, "validation", "schema", 1)})
			if moved.exists(root) {
				return ov.asWritten(slices.Concat(moved, after))
			}
		}
		if len(moved) > i && moved.exists(root) {
			return moved
		}
	}
	return ov.nearestWritten(at)
}

// nearestWritten mends a path whose last step has the case of a Go field, or lacks its list's index.
func (ov *objectValidator) nearestWritten(at path) path {
	holder, steps := at.follow(ov.object.Root)
	if steps != len(at)-1 || shapeAt(ov.shape, at) != nil || ov.isCustom() {
		return at
	}
	var found []path
	for _, name := range ov.fieldsAt(at.parent()) {
		if strings.EqualFold(name, at.name()) {
			found = append(found, at.parent().child(name))
		}
	}
	for i := 0; holder.Kind() == value.List && i < holder.Len(); i++ {
		if holder.Index(i).Get(at.name()) != nil {
			found = append(found, slices.Concat(at.parent(), path{{index: i, item: true}}, at[steps:]))
		}
	}
	if len(found) != 1 {
		return at
	}
	return found[0]
}
