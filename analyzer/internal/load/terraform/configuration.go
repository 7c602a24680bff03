package terraform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/klint-dev/klint/analyzer/internal/load/gotemplate"
	"github.com/klint-dev/klint/analyzer/internal/load/terraform/language"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// configuration reads the module of one folder, with the local modules that it calls.
type configuration struct {
	*world
	root *language.Scope
	// isRoot is false for a module that may be reusable, and then gets its providers from a caller.
	isRoot bool
	// declared holds each scope's own provider blocks, by name.
	declared map[*language.Scope]map[string]*object.Provider
	modules  map[*language.Module]bool
	versions map[string]object.Versions
}

func readConfiguration(root *language.Scope, hasState bool) *configuration {
	c := &configuration{
		world: newWorld(root.Dir, root.Dir, object.TerraformConfig), root: root, isRoot: root.IsRoot || hasState,
		declared: map[*language.Scope]map[string]*object.Provider{}, modules: map[*language.Module]bool{}, versions: map[string]object.Versions{},
	}
	c.readScope(root)
	for _, provider := range c.unit.Stack.Providers {
		provider.Versions = cmp.Or(root.Locked[provider.Package], provider.Versions.And(c.versions[provider.Package]))
	}
	if !c.isRoot && len(c.unit.Objects) > 0 {
		c.unit.PossibleCreators = append(c.unit.PossibleCreators, object.PossibleCreator{What: "the configuration that calls this module"})
	}
	return c
}

func (c *configuration) readScope(scope *language.Scope) {
	if !c.modules[scope.Module] {
		c.modules[scope.Module] = true
		c.unit.Files = append(c.unit.Files, scope.Files...)
		c.unit.Faults, c.unit.Unread = append(c.unit.Faults, scope.Faults...), append(c.unit.Unread, scope.Unread...)
		for _, required := range scope.Requirements {
			c.versions[required.Package] = c.versions[required.Package].And(required.Versions)
		}
	}
	scope.Links(func(name string, from *language.Scope, references []string) {
		c.link(scope.BlockPath+name, from.BlockPath, references)
	})
	c.declareProviders(scope)
	for _, block := range scope.Resources {
		c.readResource(scope, block)
	}
	for _, call := range scope.Calls {
		c.readCall(scope, call)
	}
}

func (c *configuration) readResource(scope *language.Scope, block *language.Block) {
	address := scope.BlockPath + language.Address(block)
	c.link(address, scope.BlockPath, language.BlockReferences(block))
	c.enclose(scope.BlockPath, address, address)
	for i, repeat := range scope.Instances(block) {
		resource := &object.Resource{
			Address: scope.Path + language.Address(block) + repeat.Key, Type: block.Labels[0], Name: block.Labels[1],
			Data: block.Type == "data", At: language.Header(block),
		}
		chosen := c.providerOf(scope, block, repeat, resource, i == 0)
		if repeat.Existence == language.None {
			continue
		}
		resource.Inputs, resource.Guessed = argumentsOf(scope, block, repeat)
		resource.Entry = resource.Inputs
		if resource.Type == "helm_release" {
			resource.Values = scope.YAMLTexts(block, "values", repeat, gotemplate.Unknown)
		}
		data := resource.Inputs.Get("data")
		if data != nil && strings.HasPrefix(resource.Type, "kubernetes_") && language.IgnoresChanges(block, "data") {
			// What is written only stands in until someone else fills in the real keys.
			data.Replace(value.NewUnknown(data.ValueSpan()))
		}
		in := instance{Resource: resource, cluster: chosen.cluster(), waiting: true}
		if repeat.Existence == language.Possible {
			in.fate = unmanaged
			resource.Conditional = !resource.Data
		}
		c.add(in)
		if i == 0 && language.Provisions(block, "kubectl", "helm") {
			c.addPossibleCreator(in, "")
		}
	}
}

// argumentsOf also reports whether the default of a root's variable went into them.
func argumentsOf(scope *language.Scope, block *language.Block, repeat language.Instance) (arguments *value.Node, guessed bool) {
	evaluate := func() *value.Node { return scope.Arguments(block, repeat) }
	_, isTyped := kindOf(block.Labels[0], nil)
	if isTyped || block.Labels[0] == "kubernetes_manifest" || block.Labels[0] == "kubectl_manifest" {
		evaluate = func() *value.Node { return scope.SymbolicArguments(block, repeat) }
	} else if block.Labels[0] != "helm_release" {
		return evaluate(), false
	}
	arguments = evaluate()
	return arguments, scope.HasGuessed() && !arguments.Equal(language.WithoutGuesses(scope, evaluate))
}

// providerOf resolves a resource's provider, and records the use once for its block.
func (c *configuration) providerOf(
	scope *language.Scope,
	block *language.Block,
	repeat language.Instance,
	resource *object.Resource,
	record bool,
) choice {
	name, _, _ := strings.Cut(block.Labels[0], "_")
	key := ""
	argument := language.Argument(block, "provider")
	if argument != nil {
		name, key = scope.ProviderChoice(argument, repeat)
	}
	chosen := c.resolve(scope, name, key)
	resource.Through, resource.Provider = chosen.provider, "provider."+name
	if chosen.provider != nil {
		resource.Provider = chosen.provider.Resource.Address
	}
	switch {
	case !record:
	case chosen.undeclared && argument != nil:
		c.addLack(resource, argument, name)
	case chosen.provider != nil && repeat.Existence != language.None && !worksOffline(resource):
		// A provider of the root is chosen, or left to default, by the root's own block.
		user := resource
		for outer := scope; outer != chosen.scope && outer.Parent != nil; outer = outer.Parent {
			user = callOf(outer.Parent, outer.Call)
		}
		c.unit.Stack.Uses = append(c.unit.Stack.Uses, object.Use{User: user, At: user.At, Name: name, Provider: chosen.provider})
	}
	return chosen
}

func callOf(scope *language.Scope, call *language.Block) *object.Resource {
	return &object.Resource{Address: scope.BlockPath + language.Address(call), Type: "module", Name: call.Labels[0], At: language.Header(call)}
}

func (c *configuration) addLack(user *object.Resource, argument hclsyntax.Expression, name string) {
	c.unit.Stack.Uses = append(
		c.unit.Stack.Uses,
		object.Use{User: user, At: language.Place("provider", argument.Range()), Name: name, Lack: object.Undeclared},
	)
}

func (c *configuration) readCall(scope *language.Scope, call *language.Block) {
	user := callOf(scope, call)
	start := startOf(user.Address + ".")
	c.link(
		start,
		scope.BlockPath,
		language.References(language.Argument(call, "depends_on"), language.Argument(call, "count"), language.Argument(call, "for_each")),
	)
	c.enclose(scope.BlockPath, start, user.Address)

	passed := language.Argument(call, "providers")
	var given []string
	for _, item := range language.Items(passed) {
		inner, _ := scope.ProviderChoice(item.KeyExpr, language.Instance{})
		given = append(given, inner)
		if name, key := scope.ProviderChoice(item.ValueExpr, language.Instance{}); c.resolve(scope, name, key).undeclared {
			c.addLack(user, item.ValueExpr, name)
		}
	}
	children := scope.Children(call)
	if len(children) == 0 {
		c.unit.PossibleCreators = append(
			c.unit.PossibleCreators,
			object.PossibleCreator{What: user.Address + ", whose source klint does not have,", At: user.At.Span()},
		)
		return
	}
	at := user.At
	if passed != nil {
		at = language.Place("providers", call.Body.Attributes["providers"].NameRange)
	}
	var lacking []string
	for _, required := range children[0].Requirements {
		lacking = append(lacking, slices.DeleteFunc(slices.Clone(required.Aliases), func(alias string) bool {
			return slices.Contains(given, alias) || !strings.Contains(alias, ".")
		})...)
	}
	if slices.Sort(lacking); len(lacking) > 0 {
		c.unit.Stack.Uses = append(
			c.unit.Stack.Uses,
			object.Use{User: user, At: at, Name: strings.Join(lacking, " and "), Lack: object.NotPassed},
		)
	}
	for _, child := range children {
		c.readScope(child)
	}
}

// repeatsOf lists the arguments of the calls above a scope that rule out a provider block in it.
func repeatsOf(scope *language.Scope) []*value.Node {
	var arguments []*value.Node
	for ; scope.Parent != nil; scope = scope.Parent {
		for _, name := range []string{"count", "for_each", "depends_on"} {
			if argument := language.Argument(scope.Call, name); argument != nil {
				arguments = append(arguments, language.Place(name, argument.Range()))
				break
			}
		}
	}
	return arguments
}
