package pulumi

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/load/kubeconfig"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// readKubeconfig parses a provider's kubeconfig and, if the provider is checked, hands it to the rules.
func (s *stack) readKubeconfig(provider *object.Provider, checked bool) *object.Kubeconfig {
	carrier := provider.Setting("kubeconfig")
	config, faults, credential := openKubeconfig(carrier)
	if config != nil {
		config.Provider, config.Context, config.Cluster = provider.Resource, override(provider, "context"), override(provider, "cluster")
	}
	if !checked {
		return config
	}
	if carrier.Kind() == value.Map {
		faults = append(faults, objectForString(provider, carrier))
	}
	for _, fault := range faults {
		fault.Object, fault.Root, fault.Path = provider.Resource.Address, provider.Resource.Entry, provider.Resource.Entry.PathTo(carrier)
		if provider.Resource.Program != nil {
			fault.Related = append(fault.Related, *provider.Resource.Program)
		}
		s.unit.Faults = append(s.unit.Faults, fault)
	}
	if config != nil {
		s.unit.Kubeconfigs = append(s.unit.Kubeconfigs, config)
	}
	if credential != nil {
		s.unit.Stack.Credentials = append(
			s.unit.Stack.Credentials,
			object.Credential{Resource: provider.Resource, Carrier: carrier, Field: credential},
		)
	}
	return config
}

// openKubeconfig also returns the first credential that Pulumi does not encrypt.
func openKubeconfig(carrier *value.Node) (config *object.Kubeconfig, faults []finding.Finding, credential *value.Node) {
	// Reading marks every credential as secret, so Pulumi's own marks must be looked at first.
	encrypted := carrier.IsSecret()
	credential = findCredential(carrier, (*value.Node).IsSecret)
	config, faults = kubeconfig.FromProvider(carrier)
	switch {
	case config != nil && encrypted:
		config.Root.MarkSecret()
	case config != nil && carrier.Kind() == value.String:
		credential = findCredential(config.Root, (*value.Node).IsUnknown)
	}
	if carrier.Kind() == value.String {
		carrier.MarkSecret()
	}
	return config, faults, credential
}

func findCredential(config *value.Node, safe func(*value.Node) bool) *value.Node {
	for named := range config.Get("users").Items() {
		user := named.Get("user")
		plugin := user.Get("auth-provider", "config")
		for _, field := range []*value.Node{
			user.Get("token"), user.Get("password"), user.Get("client-key-data"),
			plugin.Get("access-token"), plugin.Get("id-token"), plugin.Get("refresh-token"),
		} {
			// `kubectl config view` leaves these words in place of credentials.
			if text := field.Str(); text != "" && text != "REDACTED" && text != "DATA+OMITTED" && !safe(field) {
				return field
			}
		}
	}
	return nil
}

// findOutputCredentials looks for kubeconfigs among the stack's outputs, at any depth.
func (s *stack) findOutputCredentials(e *entry) {
	e.Outputs.TakeLiterally()
	e.Outputs.Walk(func(output *value.Node) bool {
		isText := strings.Contains(output.Str(), "users") && strings.Contains(output.Str(), "clusters")
		isMap := output.Kind() == value.Map && output.Get("users").Kind() == value.List && output.Get("clusters") != nil
		if !isText && !isMap {
			return true
		}
		if _, _, credential := openKubeconfig(output); credential != nil {
			s.unit.Stack.Credentials = append(s.unit.Stack.Credentials,
				object.Credential{Resource: e.Resource, Carrier: output, Field: credential, IsOutput: true})
		}
		return false
	})
}

func override(provider *object.Provider, key string) *value.Node {
	if provider.Has(key) {
		return provider.Setting(key)
	}
	return nil
}

// inUse returns the server and namespace that the provider ends up with, as far as they can be read.
func inUse(config *object.Kubeconfig) (server, namespace string) {
	if config == nil {
		return "", ""
	}
	named := func(list, key string, name *value.Node) *value.Node {
		for item := range config.Root.Get(list).Items() {
			if name.Str() != "" && item.Get("name").Str() == name.Str() {
				return item.Get(key)
			}
		}
		return nil
	}
	context := named("contexts", "context", cmp.Or(config.Context, config.Root.Get("current-context")))
	cluster := named("clusters", "cluster", cmp.Or(config.Cluster, context.Get("cluster")))
	if !context.Get("namespace").IsSecret() {
		namespace = context.Get("namespace").Str()
	}
	return cluster.Get("server").Str(), namespace
}

func objectForString(provider *object.Provider, carrier *value.Node) finding.Finding {
	const panics = `panics with "interface {} is resource.PropertyMap, not string"`
	fault := finding.Finding{
		Rule:     "kubeconfig-shape",
		Severity: finding.Error,
		At:       carrier.KeySpan(),
		Help: "Pass the kubeconfig as text: kubeconfig.apply(JSON.stringify) in TypeScript, " +
			"pulumi.Output.json_dumps(kubeconfig) in Python, or an EKS cluster's kubeconfigJson.",
	}
	consequence := "but its schema asks for a string"
	switch {
	case provider.Before("2.7.0"):
		consequence = "and before version 2.7.0 it then " + panics
	case provider.Setting("strictMode").Canonical() == "true":
		consequence = "and in strict mode it then " + panics
	default:
		fault.Severity = finding.Warning
	}
	fault.Message = fmt.Sprintf("provider %q is given its kubeconfig as an object, %s", provider.Name, consequence)
	return fault
}
