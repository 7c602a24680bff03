package terraform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/terraform/language"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// choice is the outcome of looking for a provider.
type choice struct {
	// provider is nil if the input does not show it. scope is where it is declared, and name what it is called there.
	provider *object.Provider
	scope    *language.Scope
	// key picks one instance of a provider that has for_each.
	name, key string
	// undeclared means that the module which asked has no such alias.
	undeclared bool
}

func (c choice) cluster() *object.Cluster {
	switch {
	case c.key == "?":
		return &object.Cluster{Name: c.name}
	case c.provider == nil:
		// Two names that a caller fills may be one cluster or two.
		return &object.Cluster{Name: c.name, Identifier: c.scope.Path + c.name + c.key}
	case c.key != "" && c.provider.Cluster != nil:
		return &object.Cluster{Name: fmt.Sprintf("%s[%q]", c.provider.Name, c.key), Block: c.provider.Cluster.Block + c.key}
	}
	return c.provider.Cluster
}

func (c *configuration) declareProviders(scope *language.Scope) {
	c.declared[scope] = map[string]*object.Provider{}
	for _, block := range scope.Providers {
		name := language.ProviderName(block)
		_, alias, _ := strings.Cut(name, ".")
		// A provider's settings, such as a path or a context, are what people override most.
		arguments := language.WithoutGuesses(scope, func() *value.Node { return scope.Arguments(block, language.Instance{}) })
		// An empty block in a called module only says that the module expects this provider.
		if scope.Parent != nil && arguments.Without("alias", "version").Len() == 0 {
			continue
		}
		inner := language.Nested(block, "kubernetes")
		address := providerAddress{module: scope.BlockPath, pkg: scope.PackageOf(name), alias: alias}
		provider := newProvider(address, arguments, language.Header(block), func(keys ...string) language.Trail {
			if inner != nil && len(keys) > 1 {
				return scope.Trace(language.Argument(inner, keys[1]))
			}
			return scope.Trace(language.Argument(block, keys[0]), keys[1:]...)
		})
		if inner != nil && provider.Package == "helm" {
			provider.SettingsBlock = arguments.Get("kubernetes")
		}
		provider.Versions = language.ParseConstraint(arguments.Get("version").Str())
		provider.CalledWith = repeatsOf(scope)
		earlier := c.declared[scope][name]
		if earlier == nil {
			c.declared[scope][name] = provider
		} else if !scope.IsSamples() {
			provider.Repeats = earlier
		}
		// A module that is called with count is read once for each instance, but has its faults once.
		if c.providers[provider.Name] == nil || earlier != nil {
			c.unit.Stack.Providers = append(c.unit.Stack.Providers, provider)
		}
		c.providers[provider.Name] = cmp.Or(c.providers[provider.Name], provider)
	}
}

// resolve finds the block behind a name as a module uses it. A module inherits default providers, and never aliases.
func (c *configuration) resolve(scope *language.Scope, name, key string) choice {
	found := choice{provider: c.declared[scope][name], scope: scope, name: name, key: key}
	if found.provider != nil || name == "" {
		return found
	}
	for _, item := range language.Items(language.Argument(scope.Call, "providers")) {
		if inner, _ := scope.ProviderChoice(item.KeyExpr, language.Instance{}); inner == name {
			outer, outerKey := scope.Parent.ProviderChoice(item.ValueExpr, scope.CallInstance())
			found = c.resolve(scope.Parent, outer, outerKey)
			// If that one is missing, the call is at fault.
			found.undeclared = false
			return found
		}
	}
	local, _, isAlias := strings.Cut(name, ".")
	switch {
	case scope.Incomplete || scope.Parent == nil && !c.isRoot:
	case isAlias:
		found.undeclared = !slices.Contains(scope.Requirements[local].Aliases, name) &&
			!slices.ContainsFunc(scope.Providers, func(block *language.Block) bool { return language.ProviderName(block) == name })
	case scope.Parent != nil:
		return c.resolve(scope.Parent, localName(scope.Parent.Module, scope.PackageOf(name)), key)
	default:
		found.provider = c.implied(name)
	}
	return found
}

// localName is what a module calls a package.
func localName(module *language.Module, pkg string) string {
	name := pkg
	for local, required := range module.Requirements {
		if required.Package == pkg && module.Requirements[pkg].Package != pkg && (name == pkg || local < name) {
			name = local
		}
	}
	return name
}

// implied is the empty block that stands for an absent default provider.
func (c *configuration) implied(name string) *object.Provider {
	provider := newProvider(providerAddress{pkg: c.root.PackageOf(name)}, new(value.NewMap(nil, source.Span{})), nil, nil)
	c.declared[c.root][name], c.providers[provider.Name] = provider, provider
	c.unit.Stack.Providers = append(c.unit.Stack.Providers, provider)
	return provider
}
