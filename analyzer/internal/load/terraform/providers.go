package terraform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/terraform/language"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

func talksToCluster(pkg string) bool { return pkg == "kubernetes" || pkg == "helm" || pkg == "kubectl" }

// worksOffline finds what needs no settings of its provider.
func worksOffline(resource *object.Resource) bool { return resource.Type == "helm_template" }

var (
	// fileSettings choose a cluster where there is no host.
	fileSettings = []string{"config_path", "config_paths", "config_context", "config_context_cluster"}
	// connectionSettings are all that take a provider away from its environment.
	connectionSettings = append([]string{
		"host", "token", "username", "password", "exec", "insecure", "cluster_ca_certificate", "client_certificate", "client_key",
		"config_context_auth_info", "load_config_file",
	}, fileSettings...)
)

// newProvider reads a provider's arguments. trace tells where the one at a path of keys comes from.
func newProvider(address providerAddress, arguments, at *value.Node, trace func(keys ...string) language.Trail) *object.Provider {
	provider := &object.Provider{
		Name: address.String(), Package: address.pkg, Default: address.alias == "",
		Resource: &object.Resource{Address: address.module + "provider." + strings.TrimPrefix(address.String(), address.module), At: at},
	}
	if !talksToCluster(address.pkg) {
		return provider
	}
	arguments.TakeLiterally()
	provider.Settings, provider.Resource.Entry = arguments, arguments
	var outer []string
	if address.pkg == "helm" {
		outer = []string{"kubernetes"}
		inner := arguments.Get("kubernetes")
		provider.Settings = cmp.Or(inner.Index(0), inner, new(value.NewMap(nil, at.Span())))
	}
	provider.Ambient = !slices.ContainsFunc(connectionSettings, provider.Has)
	provider.Sources = map[string]object.Source{}
	trails := map[string]language.Trail{}
	for _, key := range connectionSettings {
		if provider.Has(key) {
			trails[key] = trace(append(outer, key)...)
			provider.Sources[key] = sourceOf(trails[key])
		}
	}
	provider.Cluster = clusterOf(provider, address, trails)

	// Any of these may hold a key or a whole kubeconfig by mistake.
	for _, key := range []string{"token", "password", "client_key", "client_certificate", "cluster_ca_certificate", "config_path"} {
		if provider.Settings.Kind() == value.Map && (!provider.Setting(key).IsUnknown() || provider.Sources[key].Address == "") {
			provider.Setting(key).MarkSecret()
		}
	}
	if host := provider.Setting("host"); strings.Contains(host.Str(), "@") {
		host.MarkSecret()
	}
	return provider
}

func clusterOf(provider *object.Provider, address providerAddress, trails map[string]language.Trail) *object.Cluster {
	cluster := &object.Cluster{Name: provider.Name, Block: address.block(), Server: object.ServerAddress(provider.Setting("host").Str())}
	keys := fileSettings
	if provider.Has("host") {
		keys = []string{"host"}
	} else if provider.Package == "kubectl" && provider.Has("config_context") &&
		!provider.Has("config_path") && !provider.Has("config_paths") {
		cluster.Settings = "config_path=~/.kube/config\x00"
	}
	for _, key := range keys {
		if !provider.Has(key) {
			continue
		}
		// A list of one path is the same as that path.
		cluster.Settings += strings.TrimSuffix(key, "s") + "="
		provider.Setting(key).Walk(func(node *value.Node) bool {
			if node.Kind() != value.List {
				cluster.Settings += node.Text() + "\x00"
			}
			if trail := trails[key]; node.IsUnknown() {
				cluster.SettingsComputed = true
				// A value that cannot be traced equals no other.
				cluster.Settings += trail.Path + cmp.Or(trail.Reference, provider.Name)
			}
			return true
		})
	}
	return cluster
}

// sourceOf tells a resource, a data source or a remote module from the language's own names.
func sourceOf(trail language.Trail) object.Source {
	from := object.Source{Calls: trail.Calls}
	parts := strings.Split(language.WithoutKeys(trail.Reference), ".")
	length := 2
	switch parts[0] {
	case "var", "local", "each", "count", "path", "terraform", "self", "ephemeral":
		return from
	case "data":
		length = 3
	}
	if len(parts) >= length {
		from.Address, from.Type = trail.Path+strings.Join(parts[:length], "."), parts[length-2]
		from.Attribute, from.Managed = strings.Join(parts[length:], "."), parts[0] != "data" && parts[0] != "module"
	}
	return from
}
