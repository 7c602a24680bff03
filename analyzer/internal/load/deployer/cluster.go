package deployer

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const (
	// clusterLabel marks the Secrets by which Argo CD knows its clusters.
	clusterLabel = "argocd.argoproj.io/secret-type"
	// These two are how Argo CD calls the cluster that it runs in.
	ownServer = "https://kubernetes.default.svc"
	ownName   = "in-cluster"
)

// IsFlux reports whether a deployer is one of Flux's, whose cluster is told by the folder that leads to it.
func IsFlux(o *object.Object) bool {
	return o.GroupKind == fluxKustomization || o.GroupKind == helmRelease
}

// destination is the cluster to which a deployer applies its objects.
func (f *Follower) destination(o *object.Object, holder *Holder) object.Destination {
	if !IsFlux(o) {
		return f.argoDestination(o, holder)
	}
	kubeConfig := o.Get("spec", "kubeConfig")
	if !kubeConfig.IsSet() {
		return holder.Cluster
	}
	for _, reference := range kubeConfig.Fields() {
		if name := reference.Get("name").Str(); name != "" {
			return object.Destination{Root: strings.TrimSpace(holder.Cluster.Root + " kubeconfig " + name)}
		}
	}
	return object.Destination{}
}

func (f *Follower) argoDestination(o *object.Object, holder *Holder) object.Destination {
	stated := object.Destination{
		Server: serverOf(o.Get("spec", "destination", "server").Str()),
		Name:   o.Get("spec", "destination", "name").Str(),
	}
	if !stated.IsKnown() || value.HasFillInMarker(stated.Server+stated.Name) {
		return object.Destination{}
	}
	var linked []object.Destination
	for _, cluster := range f.survey(f.rootOf(o)).clusters {
		if cluster.Relate(stated) == object.SameCluster && !slices.Contains(linked, cluster) {
			linked = append(linked, cluster)
		}
	}
	if len(linked) == 1 {
		stated = linked[0]
	}
	switch {
	case stated.Server != ownServer && stated.Name != ownName:
		return stated
	case holder.Cluster.IsKnown():
		return holder.Cluster
	}
	return object.Destination{Server: ownServer}
}

// serverOf drops what does not tell clusters apart, and credentials, since a unit's name may show the address.
func serverOf(url string) string {
	return strings.TrimSuffix(strings.TrimRight(strings.ToLower(source.WithoutLogin(url)), "/"), ":443")
}

// clustersOf reads the name and the address of each cluster Secret that shows both.
func clustersOf(objects []*object.Object) (clusters []object.Destination) {
	for _, o := range objects {
		if o.GroupKind != kinds.Secret || o.Labels().Get(clusterLabel).Str() != "cluster" {
			continue
		}
		read := func(key string) string {
			if plain := o.Get("stringData", key); plain != nil {
				return plain.Str()
			}
			decoded, _ := base64.StdEncoding.DecodeString(o.Get("data", key).Str())
			return string(decoded)
		}
		if cluster := (object.Destination{Server: serverOf(read("server")), Name: read("name")}); cluster.Server != "" && cluster.Name != "" {
			clusters = append(clusters, cluster)
		}
	}
	return clusters
}
