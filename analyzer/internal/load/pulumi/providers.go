package pulumi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

const kubernetesPackage = "kubernetes"

// clusterSettings are those that keep a provider from the ambient cluster.
var clusterSettings = []string{"kubeconfig", "context", "cluster", "renderYamlToDirectory"}

func (s *stack) addProvider(e *entry) {
	if e.fate != stays && s.unit.Format != object.PulumiState && s.byURN[e.Address] != nil {
		return
	}
	settings := e.Inputs
	if settings == nil {
		settings = new(value.NewMap(nil, e.At.Span()))
	}
	provider := s.newProvider(e.Resource, settings, e.fate == stays)
	s.providers[e.Address+"::"+e.Entry.Get("id").Text()] = provider
	if e.fate == stays || s.providers[e.Address] == nil {
		s.providers[e.Address] = provider
	}
}

// newProvider takes nil settings for a provider that the input lacks. Only a checked one can have faults.
func (s *stack) newProvider(resource *object.Resource, settings *value.Node, checked bool) *object.Provider {
	digits, isDefault := defaultVersion(resource.Name)
	settings.TakeLiterally()
	provider := &object.Provider{
		Name: resource.Name, Package: strings.TrimPrefix(resource.Type, providerPrefix), Resource: resource, Default: isDefault,
		Versions: object.Exactly(cmp.Or(settings.Get("version").Str(), digits)), Settings: settings,
	}
	if provider.Package != kubernetesPackage {
		return provider
	}
	provider.Ambient = settings != nil && !slices.ContainsFunc(clusterSettings, provider.Has)
	provider.Cluster = &object.Cluster{
		Name:       provider.Name,
		Identifier: provider.Setting("clusterIdentifier").Str(),
		Settings:   settingsInClear(provider),
	}
	server, namespace := inUse(s.readKubeconfig(provider, checked))
	if !provider.Has("renderYamlToDirectory") {
		provider.Cluster.Server = object.ServerAddress(server)
	}
	// In an update, a hidden kubeconfig may be one that is not known yet, and whose context has any namespace.
	contextUnknown := s.unit.Format != object.PulumiState && provider.Setting("kubeconfig").IsUnknown() && !provider.Has("namespace")
	if !isUndecided(settings) && !contextUnknown && !provider.Setting("namespace").IsSecret() {
		s.namespaces[provider] = cmp.Or(provider.Setting("namespace").Str(), namespace, "default")
	}
	if checked {
		s.unit.Stack.Providers = append(s.unit.Stack.Providers, provider)
	}
	return provider
}

// defaultVersion reads the names "default" and "default_4_32_0", which may go on with a download address.
func defaultVersion(name string) (version string, isDefault bool) {
	if name == "default" {
		return "", true
	}
	parts := strings.SplitN(name, "_", 5)
	if len(parts) < 4 || parts[0] != "default" {
		return "", false
	}
	version = strings.Join(parts[1:4], ".")
	_, count := object.ParseRelease(version)
	return version, count > 0
}

// isUndecided reports whether a setting is not yet known, in which case Pulumi does not call the provider.
func isUndecided(settings *value.Node) bool {
	undecided := false
	settings.Walk(func(node *value.Node) bool {
		undecided = undecided || node.IsUnknown() && !node.IsSecret()
		return !undecided
	})
	return undecided
}

// settingsInClear is equal for two providers that are told the same, and empty if something is hidden.
func settingsInClear(provider *object.Provider) string {
	var key strings.Builder
	for _, name := range clusterSettings {
		setting := provider.Setting(name)
		if provider.Settings == nil || setting.IsSecret() || setting.IsSet() && setting.Kind() != value.String {
			return ""
		}
		key.WriteString(setting.Str() + "\x00")
	}
	return key.String()
}

// resolveProvider finds the entry's provider, and records the use.
func (s *stack) resolveProvider(e *entry) {
	reference := e.Entry.Get("provider")
	if reference.Text() == "" {
		return
	}
	_, name := splitURN(e.Provider)
	use := object.Use{User: e.Resource, At: reference, Name: name, Provider: s.providers[e.Provider]}
	switch {
	case s.unit.Format == object.PulumiPreview:
		// A preview leaves out default and unchanged providers.
	case e.Provider == "":
		use.Lack = object.Unreadable
	case use.Provider == nil || use.Provider.Resource.Entry == nil:
		use.Lack = object.NotInStack
	case s.unit.Format == object.PulumiState:
		if exact := s.providers[reference.Text()]; exact != nil {
			use.Provider = exact
		} else {
			use.Lack = object.OtherID
		}
	}
	if use.Provider == nil && e.Provider != "" {
		use.Provider = s.unseenProvider(e.Provider)
	}
	e.Through = use.Provider
	if use.Lack != object.NoLack {
		use.Provider = nil
	}
	// The engine forgives a deleted resource that waits for its replacement.
	needed := use.Lack != object.NoLack && !e.Entry.Get("pendingReplacement").IsTrue()
	if needed || use.Provider != nil && e.fate == stays && !e.Data && e.Entry.Get("custom").IsTrue() {
		s.unit.Stack.Uses = append(s.unit.Stack.Uses, use)
	}
}

// unseenProvider stands for one that the input only refers to.
func (s *stack) unseenProvider(urn string) *object.Provider {
	typeToken, name := splitURN(urn)
	var settings *value.Node
	if _, isDefault := defaultVersion(name); isDefault && s.unit.Format == object.PulumiPreview {
		var fields []value.Node
		for key, setting := range s.config.Fields() {
			if own, isOwn := strings.CutPrefix(key, strings.TrimPrefix(typeToken, providerPrefix)+":"); isOwn {
				fields = append(fields, value.Field(own, setting.KeySpan(), *setting))
			}
		}
		settings = new(value.NewMap(fields, s.config.Span()))
		decode(settings)
	}
	s.providers[urn] = s.newProvider(&object.Resource{Address: urn, Type: typeToken, Name: name}, settings, settings != nil)
	return s.providers[urn]
}
