package deployers

import (
	"path"
	"slices"
	"strings"

	"github.com/gobwas/glob"

	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// project answers as Argo CD's pkg/apis/application/v1alpha1/app_project_types.go does. It permits whatever depends on
// a value that is not known.
type project struct{ *object.Object }

// isSettled reports whether every value of a field is known.
func isSettled(field *value.Node) bool {
	settled := true
	field.Walk(func(node *value.Node) bool {
		settled = settled && graph.IsKnown(node) && !node.IsSecret()
		return settled
	})
	return settled
}

// list returns the entries of a field of the spec, and whether they can be judged.
func (p project) list(key string) (entries []*value.Node, isKnown bool) {
	field := p.Get("spec", key)
	return slices.Collect(field.Items()), isSettled(field) && (!field.IsSet() || field.Kind() == value.List)
}

func isDeny(pattern string) bool { return strings.HasPrefix(pattern, "!") }

// matches is true of a deny pattern that does not match.
func matches(pattern, text string, separators ...rune) bool {
	if pattern == "*" {
		return true
	}
	compiled, err := glob.Compile(strings.TrimPrefix(pattern, "!"), separators...)
	return (err == nil && compiled.Match(text)) != isDeny(pattern)
}

var scpAddress = lazy.Regexp(`^!?[^/:]*@[^@]+$`)

// normalRepository makes the spellings of a git address equal.
func normalRepository(address string) string {
	address = strings.ToLower(strings.TrimSpace(address))
	if scpAddress().MatchString(address) {
		address = strings.Replace(address, ":", "/", 1)
	}
	return strings.Replace(strings.TrimSuffix(address, ".git"), "ssh://", "", 1)
}

func (p project) permitsSource(address string) bool {
	patterns, isKnown := p.list("sourceRepos")
	permitted := false
	for _, pattern := range patterns {
		matched := matches(normalRepository(pattern.Str()), normalRepository(address), '/')
		if isKnown && !matched && isDeny(pattern.Str()) {
			return false
		}
		permitted = permitted || matched
	}
	return permitted || !isKnown
}

// permitsDestination takes an Application's destination, which states a server or a name. Argo CD knows both, so an
// entry that states the other one may be for that cluster.
func (p project) permitsDestination(destination *value.Node, namespace string) bool {
	entries, isKnown := p.list("destinations")
	permitted := false
	for _, entry := range entries {
		byServer := matchCluster(entry.Get("server").Str(), destination.Get("server"))
		byName := matchCluster(entry.Get("name").Str(), destination.Get("name"))
		inNamespace := matches(entry.Get("namespace").Str(), namespace)
		switch {
		case max(byServer, byName) > graph.No && inNamespace:
			permitted = true
		case byName == graph.No && isDeny(entry.Get("name").Str()),
			byServer == graph.No && isDeny(entry.Get("server").Str()) && inNamespace,
			byServer == graph.Yes && isDeny(entry.Get("namespace").Str()) && !inNamespace:
			return !isKnown
		}
	}
	return permitted || !isKnown
}

func matchCluster(pattern string, stated *value.Node) graph.Match {
	switch {
	case pattern == "":
		return graph.No
	case pattern != "*" && (stated.Str() == "" || !isSettled(stated)):
		return graph.Maybe
	case matches(pattern, stated.Str()), matches(pattern, strings.TrimRight(stated.Str(), "/")) && !isDeny(pattern):
		return graph.Yes
	}
	return graph.No
}

// refusesKind returns the field of the project that keeps the object out, or nothing.
func (p project) refusesKind(o *object.Object, namespaced bool) (field string) {
	scope := "cluster"
	if namespaced {
		scope = "namespace"
	}
	lists := func(entry *value.Node) bool {
		fits := func(key, text string) bool {
			matched, _ := path.Match(entry.Get(key).Str(), text)
			return matched
		}
		// The registry gives a renamed group its present name, and Argo CD goes by the written one.
		group, _ := path.Split(o.Get("apiVersion").Str())
		return fits("kind", o.Kind) && fits("group", strings.TrimSuffix(group, "/")) &&
			(entry.Get("name").Str() == "" || fits("name", o.Name) || o.NameUnknown)
	}
	allowed, isKnown := p.list(scope + "ResourceWhitelist")
	// An empty list may be dropped on its way to Argo CD, so it is taken for an absent one.
	allowsAll := namespaced && len(allowed) == 0
	if isKnown && !allowsAll && !slices.ContainsFunc(allowed, lists) {
		return scope + "ResourceWhitelist"
	}
	if denied, isKnown := p.list(scope + "ResourceBlacklist"); isKnown && !o.NameUnknown && slices.ContainsFunc(denied, lists) {
		return scope + "ResourceBlacklist"
	}
	return ""
}
