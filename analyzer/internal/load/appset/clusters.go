package appset

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load/gotemplate"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// clusterLabel tells the Secrets from which Argo CD knows its clusters.
const clusterLabel = "argocd.argoproj.io/secret-type"

const ownServer = "https://kubernetes.default.svc"

// IsCluster reports whether an object is a cluster's Secret, or something of which a controller makes one.
func IsCluster(o *object.Object) bool {
	labels := cmp.Or(
		o.Get("spec", "target", "template", "metadata", "labels"),
		o.Get("spec", "template", "metadata", "labels"),
		o.Labels(),
	)
	return strings.HasSuffix(o.Kind, kinds.Secret.Kind) && labels.Get(clusterLabel).Str() == "cluster"
}

func (e *expander) clusters(settings *value.Node) (sets []parameters) {
	selector := settings.Get("selector")
	hasOwn, hasOthers := false, false
	seen := map[string]bool{}
	for _, secret := range e.Clusters() {
		if secret.GroupKind != kinds.Secret {
			hasOthers = true
			continue
		}
		name, server := secretText(secret, "name"), secretText(secret, "server")
		hasOwn = hasOwn || server == ownServer
		verdict := selects(selector, secret.Labels())
		if verdict == no || seen[name] && !value.HasPlaceholder(name) {
			continue
		}
		seen[name] = true
		metadata := gotemplate.Map(
			gotemplate.Field("labels", secret.Labels()),
			gotemplate.Field("annotations", secret.Get("metadata", "annotations")),
		)
		sets = append(sets, parameters{Node: e.cluster(name, server, secretText(secret, "project"), metadata), possible: verdict == maybe})
	}
	unknown := gotemplate.Unknown
	if hasOthers || len(sets) == 0 {
		sets = append(sets, parameters{Node: e.cluster(unknown, unknown, unknown, gotemplate.Open(nil))})
	} else if !hasOwn && selector.Get("matchLabels").Len()+selector.Get("matchExpressions").Len() == 0 {
		// Argo CD's own cluster may have a Secret with labels elsewhere, or be turned off.
		sets = append(sets, parameters{Node: e.cluster("in-cluster", ownServer, "", gotemplate.Open(nil))})
	}
	if settings.Get("flatList").IsTrue() {
		return unknownSets()
	}
	return sets
}

func (e *expander) cluster(name, server, project string, metadata *value.Node) *value.Node {
	return e.inDialect(gotemplate.Map(
		gotemplate.Text("name", name), gotemplate.Text("nameNormalized", normalize(name)), gotemplate.Text("server", server),
		gotemplate.Text("project", project), gotemplate.Field("metadata", metadata),
	))
}

func normalize(name string) string {
	if value.HasPlaceholder(name) {
		return gotemplate.Unknown
	}
	return gotemplate.Normalize(name)
}

// secretText reads one of the keys that name a cluster. Its credentials are under another key.
func secretText(secret *object.Object, key string) string {
	plain, encoded := secret.Get("stringData", key), secret.Get("data", key)
	if plain.IsUnknown() || encoded.IsUnknown() {
		return gotemplate.Unknown
	}
	if plain != nil {
		return plain.Text()
	}
	decoded, err := base64.StdEncoding.DecodeString(encoded.Text())
	if err != nil {
		return gotemplate.Unknown
	}
	return strings.TrimSpace(string(decoded))
}
