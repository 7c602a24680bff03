package graph

import (
	"cmp"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// usage tells which objects are in use, since most near misses must be unreferenced.
// A ConfigMap "app" that is mounted is no evidence against a Secret "app" that is made elsewhere.
type usage struct {
	used map[use]bool
	// patterns holds, by sort, the unknown names that references ask for.
	patterns map[string][]string
	// mentioned holds the ConfigMaps and Secrets that custom resources name. An empty namespace stands for any.
	mentioned map[object.Key]bool
}

// use is an object as the references of one sort see it. The sort is the Usage of their rows.
type use struct {
	sort string
	key  object.Key
}

func (s *Scope) findUsage() *usage {
	u := &usage{
		used:      make(map[use]bool, len(s.references)),
		patterns:  map[string][]string{},
		mentioned: map[object.Key]bool{},
	}
	for _, o := range s.unit.Objects {
		if !o.BuiltIn() && o.PodTemplate() == nil {
			u.addMentions(o, s.productsOf(o))
		}
	}
	seen := map[groupQuestion[string]]bool{}
	for _, ref := range s.references {
		for _, targets := range [][]*object.Object{ref.Targets, ref.possibleTargets} {
			if len(targets) > smallGroup {
				group := groupQuestion[string]{GroupOf(targets), ref.Edge.Usage}
				if seen[group] {
					continue
				}
				seen[group] = true
			}
			for _, o := range targets {
				u.used[use{ref.Edge.Usage, o.Key()}] = true
			}
		}
		if ref.Reason == unknown && ref.Selector == nil {
			u.patterns[ref.Edge.Usage] = append(u.patterns[ref.Edge.Usage], ref.name)
		}
	}
	for sort, patterns := range u.patterns {
		slices.Sort(patterns)
		u.patterns[sort] = slices.Compact(patterns)
	}
	return u
}

// addMentions covers the custom kinds that the registry lacks. It goes by names of fields, such as secretRef.
// To name its own product is no use of that.
func (u *usage) addMentions(resource *object.Object, products []*object.Object) {
	resource.Get("spec").Walk(func(field *value.Node) bool {
		key := object.Key{GroupKind: kinds.Secret}
		switch name := strings.ToLower(field.Key()); {
		case strings.Contains(name, "configmap"):
			key.GroupKind = kinds.ConfigMap
		case !strings.Contains(name, "secret") && !strings.Contains(name, "credential"):
			return true
		}
		if !resource.NamespaceGuessed {
			key.Namespace = cmp.Or(field.Get("namespace").Str(), resource.Namespace)
		}
		field.Walk(func(part *value.Node) bool {
			key.Name = part.Str()
			if !slices.ContainsFunc(products, func(o *object.Object) bool { return o.Name == key.Name }) {
				u.mentioned[key] = true
			}
			return true
		})
		return false
	})
}

// isUnreferenced reports whether no reference of this sort uses the object, or may use it.
func (u *usage) isUnreferenced(sort string, o *object.Object) bool {
	inAnyNamespace := object.Key{GroupKind: o.GroupKind, Name: o.Name}
	if u.used[use{sort, o.Key()}] || u.mentioned[o.Key()] || u.mentioned[inAnyNamespace] {
		return false
	}
	return !slices.ContainsFunc(u.patterns[sort], func(pattern string) bool { return value.MayBecome(pattern, o.Name) })
}

// unreferenced keeps the objects that no reference of the same sort as ref uses.
func (s *Scope) unreferenced(ref *Reference, objects []*object.Object) []*object.Object {
	sort := ref.Edge.Usage
	return s.unusedBy.Get(objects, sort, func() []*object.Object {
		return pick.Where(objects, func(o *object.Object) bool { return s.usage().isUnreferenced(sort, o) })
	})
}

func (s *Scope) firstUnreferenced(ref *Reference, objects []*object.Object) *object.Object {
	return pick.FirstWhere(s.unreferenced(ref, objects), ref.mayMean)
}
