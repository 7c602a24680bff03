package graph

import (
	"cmp"
	"slices"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/registry"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// index answers questions about a set of objects without going through them all.
// The parts that only an absent target needs are built on first use.
type index struct {
	objects []*object.Object
	byKey   map[object.Key][]*object.Object
	byKind  map[kinds.GroupKind][]*object.Object
	// unnamed holds the objects whose name is unknown.
	unnamed map[kinds.GroupKind][]*object.Object

	// These hold the labels that selectors see.
	pods, services func() *labelIndex
	// These hold the labels that people select by mistake: a workload's own, and a Service's selector.
	workloadLabels, serviceSelectors func() *labelIndex

	// The keys of byName have no namespace, and it knows former names too. Those of byNamespace have no name.
	byName, byNamespace func() map[object.Key][]*object.Object
	spellings           lazy.Map[object.Key, *spellings]
	contents            func() map[string]namespaceContents
	listed              lazy.Map[*registry.Listing, map[string]bool]

	inGuessedNamespace, inUnknownNamespace PerGroup[struct{}, []*object.Object]
}

func newIndex(objects []*object.Object) *index {
	x := &index{
		objects: objects,
		byKey:   make(map[object.Key][]*object.Object, len(objects)),
		byKind:  map[kinds.GroupKind][]*object.Object{},
		unnamed: map[kinds.GroupKind][]*object.Object{},
	}
	for i, o := range objects {
		x.byKind[o.GroupKind] = append(x.byKind[o.GroupKind], o)
		if o.NameUnknown {
			x.unnamed[o.GroupKind] = append(x.unnamed[o.GroupKind], o)
		}
		switch {
		case o.Name == "", o.NameUnknown && !value.IsSymbolic(o.Name):
		case x.byKey[o.Key()] == nil:
			// Most keys have one object, and a slice of the input needs no allocation.
			x.byKey[o.Key()] = objects[i : i+1 : i+1]
		default:
			x.byKey[o.Key()] = append(x.byKey[o.Key()], o)
		}
	}
	x.pods = x.labelsBy(podLabels)
	x.services = x.labelsBy(func(o *object.Object) (*value.Node, bool) {
		if o.GroupKind != kinds.Service {
			return nil, false
		}
		return object.FieldOrTypo(o.Get("metadata"), "labels"), true
	})
	x.workloadLabels = x.labelsBy(func(o *object.Object) (*value.Node, bool) {
		return o.Labels(), o.PodTemplate() != nil
	})
	x.serviceSelectors = x.labelsBy(func(o *object.Object) (*value.Node, bool) {
		return o.Get("spec", "selector"), o.GroupKind == kinds.Service
	})
	x.byName = sync.OnceValue(x.indexNames)
	x.byNamespace = sync.OnceValue(x.indexNamespaces)
	x.contents = sync.OnceValue(x.indexContents)
	return x
}

// podLabels returns the labels of the pods that an object is or makes, and whether it does.
func podLabels(o *object.Object) (*value.Node, bool) {
	if !registry.IsWorkload(o.GroupKind) {
		return nil, false
	}
	// A template that is indented too little gets a finding of its own, so it is read where it stands.
	template := cmp.Or(o.PodTemplate(), o.Get("template"))
	// A Rollout with a workloadRef has no template of its own.
	return object.FieldOrTypo(template.Get("metadata"), "labels"), template != nil || o.Role != object.Whole
}

func (x *index) labelsBy(labelsOf func(*object.Object) (*value.Node, bool)) func() *labelIndex {
	return sync.OnceValue(func() *labelIndex { return newLabelIndex(x.objects, labelsOf) })
}

// selectable returns the labels that a selector of Services or of pods sees.
func (x *index) selectable(selected kinds.GroupKind) *labelIndex {
	if selected == kinds.Service {
		return x.services()
	}
	return x.pods()
}

// nonSelectableLabels returns the labels that people take for those of selectable.
func (x *index) nonSelectableLabels(selected kinds.GroupKind) *labelIndex {
	if selected == kinds.Service {
		return x.serviceSelectors()
	}
	return x.workloadLabels()
}

func (x *index) lists(listing *registry.Listing, text string) bool {
	texts := x.listed.Get(listing, func() map[string]bool {
		texts := map[string]bool{}
		for _, o := range x.byKind[listing.Kind] {
			listing.Path.Each(o.Root, func(node *value.Node) { texts[node.Text()] = true })
		}
		return texts
	})
	return texts[text]
}

func (x *index) indexNames() map[object.Key][]*object.Object {
	byName := make(map[object.Key][]*object.Object, len(x.objects))
	for _, o := range x.objects {
		key := object.Key{GroupKind: o.GroupKind, Name: o.Name}
		byName[key] = append(byName[key], o)
		for _, former := range o.FormerNames {
			if former != o.Name {
				key.Name = former
				byName[key] = append(byName[key], o)
			}
		}
	}
	for _, namesakes := range byName {
		slices.SortStableFunc(namesakes, compareObjects)
	}
	return byName
}

func (x *index) indexNamespaces() map[object.Key][]*object.Object {
	byNamespace := map[object.Key][]*object.Object{}
	for _, o := range x.objects {
		key := object.Key{GroupKind: o.GroupKind, Namespace: o.Namespace}
		byNamespace[key] = append(byNamespace[key], o)
	}
	return byNamespace
}

// compareObjects gives an order that does not depend on that of the files.
func compareObjects(a, b *object.Object) int {
	if order := cmp.Compare(a.Name, b.Name); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind))
}

func (x *index) named(kind kinds.GroupKind, name string) []*object.Object {
	return x.byName()[object.Key{GroupKind: kind, Name: name}]
}

// namespaceContents says what the input puts in a namespace.
type namespaceContents struct{ pods, services bool }

func (x *index) indexContents() map[string]namespaceContents {
	all := map[string]namespaceContents{}
	for _, o := range x.objects {
		_, hasPods := podLabels(o)
		isService := o.GroupKind == kinds.Service
		if hasPods || isService {
			earlier := all[o.Namespace]
			all[o.Namespace] = namespaceContents{pods: earlier.pods || hasPods, services: earlier.services || isService}
		}
	}
	return all
}

// spellings holds the present and former names of one kind in one namespace.
type spellings struct {
	typos  *nearmiss.Index
	byName map[string][]*object.Object
	sorted []*object.Object
}

func (x *index) spellingsIn(kind kinds.GroupKind, namespace string) *spellings {
	key := object.Key{GroupKind: kind, Namespace: namespace}
	return x.spellings.Get(key, func() *spellings {
		found := &spellings{byName: map[string][]*object.Object{}}
		var names []string
		objects := x.byKind[kind]
		if namespace != anyNamespace {
			objects = x.byNamespace()[key]
		}
		for _, o := range objects {
			if o.NameUnknown && !value.IsSymbolic(o.Name) || o.Name == "" {
				continue
			}
			found.sorted = append(found.sorted, o)
			for _, name := range append([]string{o.Name}, o.FormerNames...) {
				if found.byName[name] == nil {
					names = append(names, name)
				}
				found.byName[name] = append(found.byName[name], o)
			}
		}
		slices.SortStableFunc(found.sorted, compareObjects)
		found.typos = nearmiss.NewIndex(names)
		return found
	})
}
