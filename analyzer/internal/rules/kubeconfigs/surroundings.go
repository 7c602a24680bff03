package kubeconfigs

import (
	"cmp"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/world"
)

// reader is a controller that takes a kubeconfig from a Secret, and is stricter than kubectl.
type reader string

const (
	flux       reader = "Flux"
	clusterAPI reader = "Cluster API"
	crossplane reader = "Crossplane"
)

// surroundings is what the rest of the input tells of a kubeconfig. Few runs need it, so it is indexed on first use.
type surroundings struct {
	world   *world.View
	readers map[secretKey]reader
	names   map[object.Section]map[string]bool
}

// secretKey identifies a key of a Secret. The key is empty where the reader takes Flux's default ones.
type secretKey struct{ namespace, name, key string }

// reader returns the controller that reads the kubeconfig, or the empty string if none is known.
func (s subject) reader() reader {
	if s.Holder == nil || s.Holder.Kind != "Secret" {
		return ""
	}
	readers := s.around.indexReaders()
	id := secretKey{s.Holder.Namespace, s.Holder.Name, s.Carrier.Key()}
	if found := readers[id]; found != "" || id.key != "value" && id.key != "value.yaml" {
		return found
	}
	if found := readers[secretKey{id.namespace, id.name, ""}]; found != "" {
		return found
	}
	if strings.HasSuffix(id.name, "-kubeconfig") {
		return clusterAPI
	}
	return ""
}

func (s *surroundings) indexReaders() map[secretKey]reader {
	if s.readers != nil {
		return s.readers
	}
	s.readers = map[secretKey]reader{}
	for _, unit := range s.world.AllUnits() {
		for _, o := range unit.Objects {
			switch {
			case strings.HasSuffix(o.Group, ".toolkit.fluxcd.io"):
				if ref := o.Get("spec", "kubeConfig", "secretRef"); ref.IsSet() {
					s.readers[secretKey{o.Namespace, ref.Get("name").Str(), ref.Get("key").Text()}] = flux
				}
			case strings.HasSuffix(o.Kind, "ProviderConfig") && strings.HasSuffix(o.Group, ".crossplane.io"):
				if ref := o.Get("spec", "credentials", "secretRef"); ref.Get("key").Str() != "" {
					namespace := cmp.Or(ref.Get("namespace").Str(), o.Namespace)
					s.readers[secretKey{namespace, ref.Get("name").Str(), ref.Get("key").Str()}] = crossplane
				}
			}
		}
	}
	return s.readers
}

// defines reports whether any kubeconfig has the name, so that KUBECONFIG could merge it in.
func (s *surroundings) defines(section object.Section, name string) bool {
	if s.names == nil {
		s.names = map[object.Section]map[string]bool{object.Clusters: {}, object.Users: {}, object.Contexts: {}}
		for _, unit := range s.world.AllUnits() {
			for _, config := range unit.Kubeconfigs {
				for section, entries := range config.Entries() {
					for _, entry := range entries {
						s.names[section][entry.Name.Text()] = true
					}
				}
			}
		}
	}
	return s.names[section][name]
}
