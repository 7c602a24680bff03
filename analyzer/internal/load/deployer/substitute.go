package deployer

import (
	"maps"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// substituteFrom finds the ConfigMaps and Secrets of postBuild that the input has.
func (f *Follower) substituteFrom(o *object.Object, neighbours []*object.Object) (sources []*value.Node) {
	for reference := range o.Get("spec", "postBuild", "substituteFrom").Items() {
		if configMap := f.referenced(reference, neighbours); configMap != nil {
			sources = append(sources, configMap)
		}
		for _, other := range neighbours {
			if other.GroupKind == kinds.Secret && reference.Get("kind").Str() == other.Kind && other.Name == reference.Get("name").Str() {
				sources = append(sources, other.Root)
			}
		}
	}
	return sources
}

// variablesOf gives those of postBuild that the input states. A Secret's stay unknown, since they would be printed.
func variablesOf(o *object.Object, sources []*value.Node) map[string]string {
	variables := map[string]string{}
	add := func(pairs *value.Node) {
		for name, content := range pairs.Fields() {
			variables[name] = content.Text()
			if content.IsSecret() || content.IsUnknown() {
				delete(variables, name)
			}
		}
	}
	for _, from := range sources {
		add(from.Get("data"))
		add(from.Get("stringData"))
	}
	add(o.Get("spec", "postBuild", "substitute"))
	maps.DeleteFunc(variables, func(_, content string) bool { return strings.Contains(content, "\n") })
	return variables
}

// referenced finds the ConfigMap that a deployer reads: among its neighbours, or else the repository's only one of that name.
func (f *Follower) referenced(reference *value.Node, neighbours []*object.Object) *value.Node {
	name := reference.Get("name").Str()
	if reference.Get("kind").Str() != kinds.ConfigMap.Kind || name == "" {
		return nil
	}
	isNamed := func(o *object.Object) bool { return o.GroupKind == kinds.ConfigMap && o.Name == name }
	if i := slices.IndexFunc(neighbours, isNamed); i >= 0 {
		return neighbours[i].Root
	}
	return f.configMaps.Get(name, func() *value.Node {
		var found []*object.Object
		for _, file := range f.Files {
			if !hasExtension(file, ".yaml", ".yml") {
				continue
			}
			if text, _ := f.Text(file); strings.Contains(text, name) && strings.Contains(text, "ConfigMap") {
				if strings.Contains(text, "configMapGenerator") {
					return nil
				}
				found = append(
					found,
					slices.DeleteFunc(manifest.Read(build.Parse(file, text), false).Objects, func(o *object.Object) bool { return !isNamed(o) })...)
			}
		}
		if len(found) != 1 {
			return nil
		}
		return found[0].Root
	})
}

var variable = lazy.Regexp(`\$?\$\{(\w+)(?::?[-=][^${}]*)?\}`)

// substitute returns the object with the known variables filled in.
func substitute(o *object.Object, variables map[string]string) *object.Object {
	const switchKey = "kustomize.toolkit.fluxcd.io/substitute"
	if len(variables) == 0 || o.Annotation(switchKey).Str() == "disabled" || o.Labels().Get(switchKey).Str() == "disabled" {
		return o
	}
	o.Root.Walk(func(node *value.Node) bool {
		// Builds share the schemas of a CRD.
		if o.GroupKind == kinds.CRD && node.Key() == "versions" {
			return false
		}
		if !node.IsUnknown() || !strings.Contains(node.Text(), "${") {
			return true
		}
		text := variable().ReplaceAllStringFunc(node.Text(), func(use string) string {
			if content := variables[variable().FindStringSubmatch(use)[1]]; content != "" && !strings.HasPrefix(use, "$$") {
				return content
			}
			return use
		})
		if filled, known := retype(node, text); known && text != node.Text() {
			filled = value.Field(node.Key(), node.KeySpan(), filled)
			filled.MoveTo(node)
			if node.IsSecret() {
				filled.MarkSecret()
			}
			*node = filled
		}
		return true
	})
	renamed := object.New(o.Root)
	renamed.Unit, renamed.FormerNames = o.Unit, o.FormerNames
	return renamed
}

// retype reads the filled-in text as YAML, as Flux does. Whether quotes around a placeholder keep a
// number text depends on how it was written out, so a quoted one stays unknown.
func retype(node *value.Node, text string) (value.Node, bool) {
	if value.HasPlaceholder(text) || strings.Contains(text, "\n") {
		return value.NewString(text, node.ValueSpan()), true
	}
	documents := parse.Documents("", text)
	if len(documents) != 1 {
		return value.Node{}, false
	}
	switch read := documents[0].Root; read.Kind() {
	case value.String:
		return value.NewString(read.Str(), node.ValueSpan()), true
	case value.Int, value.Float, value.Bool:
		return *read, node.ValueSpan().Width == len(node.Text())
	}
	return value.Node{}, false
}
