package graph

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// unusedSubstitute finds a ConfigMap or Secret that nothing uses, and that fits the reference by other signs than its name.
func (s *Scope) unusedSubstitute(ref *Reference) Evidence {
	if ref.GroupKind != kinds.ConfigMap && ref.GroupKind != kinds.Secret {
		return Evidence{}
	}
	place := object.Key{GroupKind: ref.GroupKind, Namespace: ref.Namespace}
	var candidates []*object.Object
	reason := OnlyUnused
	if ref.Edge.OnlyUnused {
		candidates = Derived(s, findUnnamed).byPlace[place]
	} else if keys := s.keysAskedOf(ref); len(keys) > 0 {
		reason = HasTheKeys
		place.Name = keys[0]
		candidates = s.unreferenced(ref, Derived(s, indexDataKeys).holders[place])
		candidates = s.withKeys.Get(candidates, strings.Join(keys, " "), func() []*object.Object {
			return pick.Where(candidates, func(o *object.Object) bool { return hasKeys(o, keys) })
		})
	}
	if len(candidates) != 1 || !ref.mayReach(candidates[0]) || isReplicated(candidates[0]) {
		return Evidence{}
	}
	return Evidence{Reason: reason, Candidate: candidates[0]}
}

// keysAskedOf lists all the keys that a pod asks of the reference's target, in any of its fields.
func (s *Scope) keysAskedOf(ref *Reference) []string {
	if ref.From.PodTemplate() == nil {
		return nil
	}
	var keys []string
	for _, other := range s.byReferrer[ref.From] {
		if other.Key() != ref.Key() {
			continue
		}
		asked := other.Keys()
		if len(asked) == 0 && other.Edge.Volume {
			asked = subPathsOf(other)
		}
		for _, key := range asked {
			if key.Str() != "" {
				keys = append(keys, key.Str())
			}
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// subPathsOf lists the files that containers mount from a volume whose only source is the reference's target.
func subPathsOf(ref *Reference) []*value.Node {
	spec := ref.From.PodTemplate().Get("spec")
	for volume := range spec.Get("volumes").Items() {
		if volume.Get(ref.Holder.Key()) == ref.Holder {
			return SubPaths(spec, volume)
		}
	}
	return nil
}

// SubPaths lists the subPath of each mount of a pod's volume that has one.
func SubPaths(spec, volume *value.Node) []*value.Node {
	var paths []*value.Node
	for _, list := range []string{"initContainers", "containers"} {
		for container := range spec.Get(list).Items() {
			for mount := range container.Get("volumeMounts").Items() {
				if mount.Get("subPath").Str() != "" && mount.Get("name").Text() == volume.Get("name").Text() {
					paths = append(paths, mount.Get("subPath"))
				}
			}
		}
	}
	return paths
}

var dataFields = []string{"data", "stringData", "binaryData"}

func hasKeys(o *object.Object, keys []string) bool {
	lacks := func(key string) bool {
		return !slices.ContainsFunc(dataFields, func(name string) bool {
			return o.Get(name).Kind() == value.Map && o.Get(name, key) != nil
		})
	}
	return !slices.ContainsFunc(keys, lacks)
}

func (s *Scope) configuration() []*object.Object {
	all := slices.Concat(s.OfKind(kinds.ConfigMap), s.OfKind(kinds.Secret))
	return pick.Where(all, func(o *object.Object) bool { return o.Name != "" && !o.NameUnknown && o.Role != object.Fragment })
}

// dataKeys files a unit's ConfigMaps and Secrets by kind, namespace and, in place of the name, each of their keys.
type dataKeys struct {
	holders map[object.Key][]*object.Object
}

func indexDataKeys(s *Scope) dataKeys {
	index := dataKeys{map[object.Key][]*object.Object{}}
	for _, o := range s.configuration() {
		for _, name := range dataFields {
			for key := range o.Get(name).Fields() {
				place := object.Key{GroupKind: o.GroupKind, Namespace: o.Namespace, Name: key}
				index.holders[place] = append(index.holders[place], o)
			}
		}
	}
	return index
}

// unnamed files the ConfigMaps and Secrets that no string of the unit names, by kind and namespace.
type unnamed struct {
	byPlace map[object.Key][]*object.Object
}

func findUnnamed(s *Scope) unnamed {
	byName := map[string][]*object.Object{}
	for _, o := range s.configuration() {
		byName[o.Name] = append(byName[o.Name], o)
	}
	named := map[*object.Object]bool{}
	for _, user := range s.unit.Objects {
		// An object that merely shares a name, or has it as a label, makes no use of its namesake.
		for _, field := range user.Root.Without("metadata").Fields() {
			markNamed(field, user, byName, named)
		}
		markNamed(user.Get("metadata", "annotations"), user, byName, named)
	}
	index := unnamed{map[object.Key][]*object.Object{}}
	for _, o := range s.configuration() {
		if !named[o] {
			place := object.Key{GroupKind: o.GroupKind, Namespace: o.Namespace}
			index.byPlace[place] = append(index.byPlace[place], o)
		}
	}
	return index
}

func markNamed(part *value.Node, user *object.Object, byName map[string][]*object.Object, named map[*object.Object]bool) {
	part.Walk(func(node *value.Node) bool {
		if node.Len() > 0 {
			return true
		}
		for word := range strings.FieldsFuncSeq(node.Text(), isWordBreak) {
			for _, o := range byName[word] {
				named[o] = named[o] || o != user && o.MadeBy != user
			}
		}
		return true
	})
}
