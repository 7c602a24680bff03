package graph

import (
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
)

var existingObjects lazy.Map[*registry.Existing, *object.Object]

// existingObject returns nil if the row does not tell the object's content.
func existingObject(row *registry.Existing) *object.Object {
	if row.Manifest == nil {
		return nil
	}
	return existingObjects.Get(row, func() *object.Object {
		o := object.New(row.Manifest)
		o.Role = object.External
		return o
	})
}

// inEveryCluster reports whether every cluster has the object, and returns it if its content is known.
func inEveryCluster(q query) (*object.Object, bool) {
	for _, row := range registry.ExistingOf(q.GroupKind) {
		switch {
		case !registry.MatchesAny(row.Names, q.name):
		case row.Namespace == "" || q.searches(row.Namespace):
			return existingObject(row), true
		case q.guessed:
			return nil, true
		}
	}
	return nil, false
}

// selectsExisting reports whether a selector is for an object that every cluster has, such as the API server's Service.
func selectsExisting(q query) bool {
	if !slices.ContainsFunc(q.selector.requirements, requirement.isPair) {
		return false
	}
	return slices.ContainsFunc(registry.ExistingOf(q.GroupKind), func(row *registry.Existing) bool {
		o := existingObject(row)
		return o != nil && q.searches(row.Namespace) && matchAll(q.selector.requirements, o.Labels(), kinds.GroupKind{}) != No
	})
}

// declaredExternal reports whether the configuration says that the target exists elsewhere. For a selector, that is
// any entry of the selected kind whose name is a value of the selector, or a glob that fits one.
func declaredExternal(declared []config.External, ref *Reference) bool {
	fits := func(glob, text string) bool {
		matches, _ := path.Match(glob, text)
		return glob == "" || matches
	}
	return slices.ContainsFunc(declared, func(entry config.External) bool {
		if entry.Kind != ref.Kind || !ref.anywhere && !fits(entry.Namespace, ref.Namespace) {
			return false
		}
		return entry.Name == "" || entry.Name == "*" ||
			slices.ContainsFunc(ref.words(), func(word string) bool { return fits(entry.Name, word) })
	})
}
