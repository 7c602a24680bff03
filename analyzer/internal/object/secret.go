package object

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/secret"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Secrets makes the set of the unit's secrets, which are gathered when it is first used. The caller keeps it for as
// long as it has text to scrub.
func (u *Unit) Secrets() *secret.Set { return SecretsOf(u) }

// SecretsOf makes one set of the secrets of several units.
func SecretsOf(units ...*Unit) *secret.Set {
	return secret.NewSet(func(secrets *secret.Collector) {
		for _, u := range units {
			u.collectSecrets(secrets)
		}
	})
}

func (u *Unit) collectSecrets(secrets *secret.Collector) {
	add := secrets.Input
	if len(u.SecretSources) > 0 {
		add = secrets.Output
	}
	var roots []*value.Node
	for _, o := range slices.Concat(u.Objects, u.Deleted) {
		roots = append(roots, o.Root)
	}
	add(roots...)
	for _, resource := range u.Resources {
		if resource.Action == Update && resource.Earlier != nil {
			secrets.Output(resource.Earlier.Root)
		}
	}
	for _, o := range u.Unlisted {
		secrets.Input(o.Root)
	}
	for _, config := range u.Kubeconfigs {
		secrets.Input(config.Root)
	}
	for _, collect := range u.SecretSources {
		collect(secrets)
	}
}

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
