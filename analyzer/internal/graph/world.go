package graph

import (
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
)

// world is the only way from a scope to other units. Each of its queries takes a key, and gives the same answer
// whichever unit asks. An answer may hold objects of the asking unit and of its variants, which the scope then drops.
// The indexes are built on first use, since most references find their target in their own unit.
type world struct {
	units  []*object.Unit
	scopes map[*object.Unit]*Scope

	objects         func() *index
	unread          *unreadTexts
	creators        func() map[string][]placedCreator
	resourcesByType lazy.Map[string, []placedResource]
}

func newWorld(units []*object.Unit, scopes map[*object.Unit]*Scope) *world {
	w := &world{units: units, scopes: scopes, unread: newUnreadTexts(units)}
	w.objects = sync.OnceValue(w.indexObjects)
	w.creators = sync.OnceValue(w.indexCreators)
	return w
}

func (w *world) indexObjects() *index {
	if len(w.units) == 1 {
		return w.scopes[w.units[0]].own()
	}
	var all []*object.Object
	for _, unit := range w.units {
		all = append(all, w.scopes[unit].own().objects...)
	}
	return newIndex(all)
}

// withKey lists the objects that have the key.
func (w *world) withKey(key object.Key) []*object.Object { return w.objects().byKey[key] }

// ofKind lists the objects of a kind.
func (w *world) ofKind(kind kinds.GroupKind) []*object.Object { return w.objects().byKind[kind] }

// named lists the objects of a kind that have or had the name, in any namespace.
func (w *world) named(kind kinds.GroupKind, name string) []*object.Object {
	return w.objects().named(kind, name)
}

// exact lists the objects that a name or a selector surely leads to.
func (w *world) exact(q query) []*object.Object { return w.objects().exact(q) }

// possible lists the objects of which too little is known to say that a name or a selector does not lead to them.
func (w *world) possible(q query) []*object.Object { return w.objects().possible(q) }

// ignoringGuesses lists the objects that may be targets if a guessed namespace turns out to be another.
func (w *world) ignoringGuesses(q query) []*object.Object { return w.objects().ignoringGuesses(q) }

// contentsOf says whether a namespace has pods or Services.
func (w *world) contentsOf(namespace string) namespaceContents {
	return w.objects().contents()[namespace]
}

// lists reports whether some object has the text in the field that the listing names.
func (w *world) lists(listing *registry.Listing, text string) bool {
	return w.objects().lists(listing, text)
}

// unreadWith lists the texts that could not be read and hold the word.
func (w *world) unreadWith(word string) []placedText { return w.unread.holding(word) }

// workloadsOf returns the keys of a unit's workloads.
func (w *world) workloadsOf(unit *object.Unit) map[object.Key]bool { return w.scopes[unit].workloads() }

// scopeOf opens the whole of another unit. It returns nil for a unit that is not of this run.
func (w *world) scopeOf(unit *object.Unit) *Scope { return w.scopes[unit] }

// placedResource is a Pulumi or Terraform resource with its unit.
type placedResource struct {
	unit     *object.Unit
	resource *object.Resource
}

// resourcesOfType lists the Pulumi or Terraform resources of a type.
func (w *world) resourcesOfType(name string) []placedResource {
	return w.resourcesByType.Get(name, func() []placedResource {
		var found []placedResource
		for _, unit := range w.units {
			for _, resource := range unit.Resources {
				if resource.Type == name {
					found = append(found, placedResource{unit, resource})
				}
			}
		}
		return found
	})
}

// placedCreator is a possible creator with its unit.
type placedCreator struct {
	unit    *object.Unit
	creator *object.PossibleCreator
	// rank orders the creators of different namespaces.
	rank int
}

// creatorsIn lists what may create objects in a namespace that it states, in the order of the units.
func (w *world) creatorsIn(namespace string) []placedCreator { return w.creators()[namespace] }

func (w *world) indexCreators() map[string][]placedCreator {
	byNamespace := map[string][]placedCreator{}
	rank := 0
	for _, unit := range w.units {
		for i, creator := range unit.PossibleCreators {
			placed := placedCreator{unit, &unit.PossibleCreators[i], rank}
			byNamespace[creator.Namespace] = append(byNamespace[creator.Namespace], placed)
			rank++
		}
		if !unit.Built {
			continue
		}
		for namespace, resource := range w.scopes[unit].operators().byNamespace {
			if !resource.NamespaceGuessed {
				byNamespace[namespace] = append(byNamespace[namespace], placedCreator{unit, operatorOf(resource), rank})
			}
		}
		rank++
	}
	return byNamespace
}
