package graph

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/world"
)

// indexes answer the queries that a unit puts to the others. Each gives the same answer whichever unit asks.
// They are built on first use, since most references find their target in their own unit.
type indexes struct {
	objects   world.Index[*index]
	unread    world.Index[*unreadTexts]
	creators  world.Index[map[string][]placedCreator]
	resources world.Index[map[string][]placedResource]
	applied   world.Index[map[object.Key][]*object.Unit]

	severalNamespaces world.Index[bool]
	mostlyAbsent      world.Index[map[link]bool]
}

func (g *Graph) newIndexes() indexes {
	return indexes{
		objects:   world.NewIndex(g.World, g.indexObjects),
		unread:    world.NewIndex(g.World, newUnreadTexts),
		creators:  world.NewIndex(g.World, g.indexCreators),
		resources: world.NewIndex(g.World, indexResources),
		applied:   world.NewIndex(g.World, indexApplied),

		severalNamespaces: world.NewIndex(g.World, stateSeveralNamespaces),
		mostlyAbsent:      world.NewIndex(g.World, g.findMostlyAbsent),
	}
}

// topicsOf lists the topics under which the indexes hold something of a unit. Each query below names those that cover its answer.
func (g *Graph) topicsOf(unit *object.Unit) iter.Seq[world.Topic] {
	topics := []world.Topic{world.Namespaces()}
	for _, o := range g.scopes[unit].ownObjects() {
		topics = append(topics, world.Kind(o.GroupKind), world.Name(o.GroupKind, o.Name))
		for _, former := range o.FormerNames {
			topics = append(topics, world.Name(o.GroupKind, former))
		}
		if o.NameUnknown {
			topics = append(topics, world.UnknownNames(o.GroupKind))
		}
		if registry.IsWorkload(o.GroupKind) {
			topics = append(topics, world.Workloads(), world.Contents(o.Namespace))
		}
		if o.GroupKind == kinds.Service {
			topics = append(topics, world.Contents(o.Namespace))
		}
		if defined, usable := o.Defines(); usable {
			topics = append(topics, world.CRDs(defined.Group))
		}
	}
	if unit.Deployer != nil {
		topics = append(topics, world.AppliedBy(unit.Deployer.GroupKind, unit.Deployer.Name))
	}
	for _, creator := range g.creatorsOf(unit) {
		topics = append(topics, world.Creators(creator.Namespace))
	}
	for _, resource := range unit.Resources {
		topics = append(topics, world.Resources(resource.Type))
	}
	if len(unit.Unread) > 0 {
		topics = append(topics, world.UnreadText())
	}
	return slices.Values(topics)
}

// others is one unit's way to the rest. An answer may hold objects of that unit and of its variants, which its scope then drops.
type others struct {
	graph *Graph
	view  *world.View
}

func (o others) objects(topics ...world.Topic) *index {
	return o.graph.indexes.objects.Read(o.view, topics...)
}

// withKey lists the objects that have the key.
func (o others) withKey(key object.Key) []*object.Object {
	return o.objects(world.Name(key.GroupKind, key.Name)).byKey[key]
}

// ofKind lists the objects of a kind.
func (o others) ofKind(kind kinds.GroupKind) []*object.Object {
	return o.objects(world.Kind(kind)).byKind[kind]
}

// named lists the objects of a kind that have or had the name, in any namespace.
func (o others) named(kind kinds.GroupKind, name string) []*object.Object {
	return o.objects(world.Name(kind, name)).named(kind, name)
}

// candidates opens the index for all that a name or a selector may lead to.
func (o others) candidates(q query) *index {
	switch {
	case q.selector == nil:
		return o.objects(world.Name(q.GroupKind, q.name), world.UnknownNames(q.GroupKind))
	case q.GroupKind == kinds.Service:
		return o.objects(world.Kind(kinds.Service))
	}
	return o.objects(world.Workloads())
}

// exact lists the objects that a name or a selector surely leads to.
func (o others) exact(q query) []*object.Object { return o.candidates(q).exact(q) }

// possible lists the objects of which too little is known to say that a name or a selector does not lead to them.
func (o others) possible(q query) []*object.Object { return o.candidates(q).possible(q) }

// ignoringGuesses lists the objects that may be targets if a guessed namespace turns out to be another.
func (o others) ignoringGuesses(q query) []*object.Object { return o.candidates(q).ignoringGuesses(q) }

// spellingsIn holds the names of a kind in a namespace.
func (o others) spellingsIn(kind kinds.GroupKind, namespace string) *spellings {
	return o.objects(world.Kind(kind)).spellingsIn(kind, namespace)
}

// appliedBy lists the builds of the deployers that have this one's kind and name.
func (o others) appliedBy(deployer *object.Object) []*object.Unit {
	byDeployer := o.graph.indexes.applied.Read(o.view, world.AppliedBy(deployer.GroupKind, deployer.Name))
	return byDeployer[object.Key{GroupKind: deployer.GroupKind, Name: deployer.Name}]
}

// contentsOf says whether a namespace has pods or Services.
func (o others) contentsOf(namespace string) namespaceContents {
	return o.objects(world.Contents(namespace)).contents()[namespace]
}

// describesSeveralNamespaces reports whether the objects of the input state more than one namespace.
func (o others) describesSeveralNamespaces() bool {
	return o.graph.indexes.severalNamespaces.Read(o.view, world.Namespaces())
}

// lists reports whether some object has the text in the field that the listing names.
func (o others) lists(listing *registry.Listing, text string) bool {
	return o.objects(world.Kind(listing.Kind)).lists(listing, text)
}

// unreadWith lists the texts that could not be read and hold the word.
func (o others) unreadWith(word string) []placedText {
	return o.graph.indexes.unread.Read(o.view, world.UnreadText()).holding(word)
}

// resourcesOfType lists the Pulumi or Terraform resources of a type.
func (o others) resourcesOfType(name string) []placedResource {
	return o.graph.indexes.resources.Read(o.view, world.Resources(name))[name]
}

// creatorsIn lists what may create objects in a namespace that it states, in the order of the units.
func (o others) creatorsIn(namespace string) []placedCreator {
	return o.graph.indexes.creators.Read(o.view, world.Creators(namespace))[namespace]
}

// scopeOf opens a unit that an answer led to. That records nothing more, as an answer stands for the whole of its units.
func (o others) scopeOf(unit *object.Unit) *Scope { return o.graph.scopeOf(unit) }

func (g *Graph) indexObjects(units []*object.Unit) *index {
	if len(units) == 1 {
		return g.scopes[units[0]].own()
	}
	var all []*object.Object
	for _, unit := range units {
		all = append(all, g.scopes[unit].own().objects...)
	}
	return newIndex(all)
}

func indexApplied(units []*object.Unit) map[object.Key][]*object.Unit {
	byDeployer := map[object.Key][]*object.Unit{}
	for _, unit := range units {
		if unit.Deployer != nil {
			key := object.Key{GroupKind: unit.Deployer.GroupKind, Name: unit.Deployer.Name}
			byDeployer[key] = append(byDeployer[key], unit)
		}
	}
	return byDeployer
}

func stateSeveralNamespaces(units []*object.Unit) bool {
	first := ""
	for _, unit := range units {
		for _, o := range unit.Objects {
			if o.Namespace == "" || o.NamespaceGuessed {
				continue
			}
			if first = cmp.Or(first, o.Namespace); first != o.Namespace {
				return true
			}
		}
	}
	return false
}

// placedResource is a Pulumi or Terraform resource with its unit.
type placedResource struct {
	unit     *object.Unit
	resource *object.Resource
}

func indexResources(units []*object.Unit) map[string][]placedResource {
	byType := map[string][]placedResource{}
	for _, unit := range units {
		for _, resource := range unit.Resources {
			byType[resource.Type] = append(byType[resource.Type], placedResource{unit, resource})
		}
	}
	return byType
}

// placedCreator is a possible creator with its unit.
type placedCreator struct {
	unit    *object.Unit
	creator *object.PossibleCreator
	// rank orders the creators of different namespaces.
	rank int
}

func (g *Graph) indexCreators(units []*object.Unit) map[string][]placedCreator {
	byNamespace := map[string][]placedCreator{}
	rank := 0
	for _, unit := range units {
		for _, creator := range g.creatorsOf(unit) {
			byNamespace[creator.Namespace] = append(byNamespace[creator.Namespace], placedCreator{unit, &creator, rank})
			rank++
		}
	}
	return byNamespace
}

// creatorsOf lists the possible creators of a unit that count for other units too.
func (g *Graph) creatorsOf(unit *object.Unit) []object.PossibleCreator {
	creators := slices.Clip(unit.PossibleCreators)
	if !unit.Built {
		return creators
	}
	operators := g.scopes[unit].operators().byNamespace
	for _, namespace := range slices.Sorted(maps.Keys(operators)) {
		if resource := operators[namespace]; !resource.NamespaceGuessed {
			creator := *operatorOf(resource)
			creator.Namespace = namespace
			creators = append(creators, creator)
		}
	}
	return creators
}
