package object

import (
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// markSecrets hides all of a Secret but its identity, so that a misspelt or misplaced "data" is hidden too.
func markSecrets(o *Object) {
	if !strings.EqualFold(o.Kind, "Secret") {
		return
	}
	for key, field := range o.Root.Fields() {
		switch key {
		case "apiVersion", "kind", "type", "immutable":
		case "metadata":
			markMetadata(field)
		default:
			field.MarkSecret()
		}
	}
}

func markMetadata(metadata *value.Node) {
	for key, field := range metadata.Fields() {
		switch key {
		case "name", "generateName", "namespace", "labels", "finalizers", "ownerReferences", "managedFields",
			"uid", "resourceVersion", "generation", "creationTimestamp", "deletionTimestamp":
		case "annotations":
			// Tools keep a copy of the whole object in an annotation, as JSON.
			for _, annotation := range field.Fields() {
				if strings.HasPrefix(strings.TrimSpace(annotation.Text()), "{") {
					annotation.MarkSecret()
				}
			}
		default:
			field.MarkSecret()
		}
	}
}
