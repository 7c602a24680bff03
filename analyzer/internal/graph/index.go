package graph

import (
	"cmp"
	"slices"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
	"github.com/klint-dev/klint/analyzer/internal/nearmiss"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// index answers questions about a set of objects in constant time. What only an absent target needs is built on demand.
type index struct {
	objects []*object.Object
	byKey   map[object.Key][]*object.Object
	byKind  map[kinds.GroupKind][]*object.Object
	// unnamed holds the objects whose name is unknown.
	unnamed map[kinds.GroupKind][]*object.Object

	pods, services func() *labelIndex
	// decoys holds labels that people select by mistake: a workload's own, and a Service's selector.
	podDecoys, serviceDecoys func() *labelIndex
	// byName ignores the namespace, and knows former names too.
	byName            func() map[object.Key][]*object.Object
	spellings         lazy.Map[object.Key, *spellings]
	byNamespace       func() map[object.Key][]*object.Object
	guessed, unplaced PerGroup[struct{}, []*object.Object]
	inhabited         func() map[string]inhabitants
	staticClasses     func() map[string]bool
	serviceEntryHosts func() map[string]bool
}

type inhabitants struct{ pods, services bool }

func newIndex(objects []*object.Object) *index {
	x := &index{
		objects: objects, byKey: make(map[object.Key][]*object.Object, len(objects)),
		byKind: map[kinds.GroupKind][]*object.Object{}, unnamed: map[kinds.GroupKind][]*object.Object{},
	}
	for i, o := range objects {
		x.byKind[o.GroupKind] = append(x.byKind[o.GroupKind], o)
		switch {
		case o.NameUnknown:
			x.unnamed[o.GroupKind] = append(x.unnamed[o.GroupKind], o)
		case o.Name == "":
		case x.byKey[o.Key()] == nil:
			x.byKey[o.Key()] = objects[i : i+1 : i+1]
		default:
			x.byKey[o.Key()] = append(x.byKey[o.Key()], o)
		}
	}
	x.pods = x.labelsBy(PodLabels)
	x.services = x.labelsBy(func(o *object.Object) (*value.Node, bool) {
		if o.GroupKind != kinds.Service {
			return nil, false
		}
		return Meant(o.Get("metadata"), "labels"), true
	})
	x.podDecoys = x.labelsBy(func(o *object.Object) (*value.Node, bool) { return o.Labels(), o.PodTemplate() != nil })
	x.serviceDecoys = x.labelsBy(func(o *object.Object) (*value.Node, bool) {
		return o.Get("spec", "selector"), o.GroupKind == kinds.Service
	})
	x.byName = sync.OnceValue(x.indexNames)
	x.byNamespace = sync.OnceValue(x.indexNamespaces)
	x.inhabited = sync.OnceValue(func() map[string]inhabitants { return inhabitantsOf(x.objects) })
	x.staticClasses = x.textsAt(kind("", "PersistentVolume"), "spec.storageClassName")
	x.serviceEntryHosts = x.textsAt(kind(istioGroup, "ServiceEntry"), "spec.hosts[]")
	return x
}

// PodLabels returns the labels of the pods that an object is or makes, if it does.
func PodLabels(o *object.Object) (*value.Node, bool) {
	if _, isWorkload := o.GroupKind.PodTemplate(); !isWorkload {
		return nil, false
	}
	// A template that is indented too little is a fault of its own.
	template := cmp.Or(o.PodTemplate(), o.Get("template"))
	// A Rollout with a workloadRef has no template of its own.
	return Meant(template.Get("metadata"), "labels"), template != nil || o.Role != object.Whole
}

func (x *index) labelsBy(labelsOf func(*object.Object) (*value.Node, bool)) func() *labelIndex {
	return sync.OnceValue(func() *labelIndex { return newLabelIndex(x.objects, labelsOf) })
}

func (x *index) labelled(selected kinds.GroupKind) (labels, decoys func() *labelIndex) {
	if selected == kinds.Service {
		return x.services, x.serviceDecoys
	}
	return x.pods, x.podDecoys
}

func (x *index) textsAt(of kinds.GroupKind, path string) func() map[string]bool {
	return sync.OnceValue(func() map[string]bool {
		texts := map[string]bool{}
		for _, o := range x.byKind[of] {
			each(o.Root, path, func(node *value.Node) { texts[node.Text()] = true })
		}
		return texts
	})
}

func (x *index) indexNames() map[object.Key][]*object.Object {
	byName := make(map[object.Key][]*object.Object, len(x.objects))
	for _, o := range x.objects {
		key := object.Key{GroupKind: o.GroupKind, Name: o.Name}
		byName[key] = append(byName[key], o)
		for _, key.Name = range o.FormerNames {
			if key.Name != o.Name {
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

// compareObjects is an order that does not depend on that of the files.
func compareObjects(a, b *object.Object) int {
	if order := cmp.Compare(a.Name, b.Name); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Kind, b.Kind))
}

func (x *index) named(of kinds.GroupKind, name string) []*object.Object {
	return x.byName()[object.Key{GroupKind: of, Name: name}]
}

// inhabitantsOf has the namespaces with a pod or a Service.
func inhabitantsOf(objects []*object.Object) map[string]inhabitants {
	inhabited := map[string]inhabitants{}
	for _, o := range objects {
		if _, hasPods := PodLabels(o); hasPods || o.GroupKind == kinds.Service {
			here := inhabited[o.Namespace]
			inhabited[o.Namespace] = inhabitants{here.pods || hasPods, here.services || !hasPods}
		}
	}
	return inhabited
}

// spellings holds the names of one kind in one namespace.
type spellings struct {
	typos  *nearmiss.Index
	byName map[string][]*object.Object
	sorted []*object.Object
}

func (x *index) spellingsIn(of kinds.GroupKind, namespace string) *spellings {
	return x.spellings.Get(object.Key{GroupKind: of, Namespace: namespace}, func() *spellings {
		found := &spellings{byName: map[string][]*object.Object{}}
		var names []string
		for _, o := range x.byNamespace()[object.Key{GroupKind: of, Namespace: namespace}] {
			if o.NameUnknown || o.Name == "" {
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
