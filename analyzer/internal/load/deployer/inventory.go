package deployer

import (
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// Inventory indexes the objects that deployers read: sources, ConfigMaps and Secrets. The zero Inventory is empty.
type Inventory struct {
	byName map[object.Key][]*object.Object
}

// Add must not run while the inventory is read.
func (i *Inventory) Add(objects []*object.Object) {
	if i.byName == nil {
		i.byName = map[object.Key][]*object.Object{}
	}
	add := func(kind kinds.GroupKind, name string, o *object.Object) {
		key := object.Key{GroupKind: kind, Name: name}
		i.byName[key] = append(i.byName[key], o)
	}
	for _, o := range objects {
		switch o.GroupKind {
		case kinds.ConfigMap, kinds.Secret, gitRepository, helmChart, helmRepository, ociRepository:
			add(o.GroupKind, o.Name, o)
		case artifactGenerator:
			for artifact := range o.Get("spec", "artifacts").Items() {
				add(o.GroupKind, artifact.Get("name").Str(), o)
			}
		}
	}
}

// find lists the objects with the key. An empty namespace fits any, and so does one that is only a guess.
func (i *Inventory) find(key object.Key) []*object.Object {
	if i == nil {
		return nil
	}
	return inNamespace(i.byName[object.Key{GroupKind: key.GroupKind, Name: key.Name}], key.Namespace)
}

func inNamespace(objects []*object.Object, namespace string) (fitting []*object.Object) {
	for _, o := range objects {
		if stated := statedNamespace(o); namespace == "" || stated == "" || stated == namespace {
			fitting = append(fitting, o)
		}
	}
	return fitting
}

func statedNamespace(o *object.Object) string {
	if o.NamespaceGuessed || o.NamespaceUnknown {
		return ""
	}
	return o.Namespace
}

// keyOf reads a reference of a deployer, which starts in the deployer's own namespace.
func keyOf(kind kinds.GroupKind, reference *value.Node, from *object.Object) object.Key {
	key := object.Key{GroupKind: kind, Namespace: statedNamespace(from), Name: reference.Get("name").Text()}
	if namespace := reference.Get("namespace"); namespace.IsSet() {
		key.Namespace = namespace.Str()
	}
	return key
}

// applied finds the objects with the key as they are applied: beside the deployer, or else by another build of its cluster.
func (h *Holder) applied(key object.Key) []*object.Object {
	own := h.own.Get(struct{}{}, func() *Inventory {
		own := &Inventory{}
		own.Add(h.Objects)
		return own
	})
	if found := own.find(key); len(found) > 0 {
		return found
	}
	return h.Inventory.find(key)
}

// Awaits reports whether a deployer reads an object that a build which is not rendered yet may hold.
func (f *Follower) Awaits(o *object.Object, holder *Holder) bool {
	if o.GroupKind != fluxKustomization && o.GroupKind != helmRelease {
		return false
	}
	reference := sourceRef(o)
	key := keyOf(kinds.GroupKind{Group: gitRepository.Group, Kind: reference.Get("kind").Str()}, reference, o)
	if len(holder.applied(key)) == 0 && len(f.survey(f.rootOf(o)).find(key)) > 0 {
		return true
	}
	for _, list := range []*value.Node{o.Get("spec", "postBuild", "substituteFrom"), o.Get("spec", "valuesFrom")} {
		for reference := range list.Items() {
			if len(holder.applied(settingsKey(reference, o))) == 0 {
				return true
			}
		}
	}
	return false
}

func settingsKey(reference *value.Node, from *object.Object) object.Key {
	return keyOf(kinds.GroupKind{Kind: reference.Get("kind").Str()}, reference, from)
}

// settings finds the ConfigMap or Secret that a deployer reads. If no build shows it, the repository's only
// ConfigMap of that name stands in, although a patch may add to that: asApplied is then false.
func (f *Follower) settings(o *object.Object, holder *Holder, reference *value.Node) (found *object.Object, asApplied bool) {
	key := settingsKey(reference, o)
	if applied := holder.applied(key); len(applied) > 0 {
		differs := func(other *object.Object) bool { return !other.Root.Equal(applied[0].Root) }
		if slices.ContainsFunc(applied, differs) {
			return nil, false
		}
		return applied[0], applied[0].Role == object.Whole
	}
	if key.GroupKind != kinds.ConfigMap || key.Name == "" {
		return nil, false
	}
	if written := inNamespace(f.writtenConfigMaps(key.Name), key.Namespace); len(written) == 1 {
		return written[0], false
	}
	return nil, false
}

// writtenConfigMaps lists those of a name as they lie in the files. It lists none if a generator may make one too.
func (f *Follower) writtenConfigMaps(name string) []*object.Object {
	return f.configMaps.Get(name, func() (found []*object.Object) {
		for _, file := range f.Files {
			if !hasExtension(file, ".yaml", ".yml") {
				continue
			}
			text, _ := f.Text(file)
			switch {
			case !strings.Contains(text, name):
			case strings.Contains(text, "configMapGenerator"):
				return nil
			case strings.Contains(text, kinds.ConfigMap.Kind):
				for _, o := range manifest.Read(build.Parse(file, text), false).Objects {
					if o.GroupKind == kinds.ConfigMap && o.Name == name {
						found = append(found, o)
					}
				}
			}
		}
		return found
	})
}

// survey holds a repository's deployers, sources and cluster Secrets as they lie in its files, before any build.
type survey struct {
	Inventory
	objects []*object.Object
	// included are the folders that Flux fills from other sources.
	included []string
	clusters []object.Destination
}

func (f *Follower) survey(root string) *survey {
	return f.surveys.Get(root, func() *survey {
		s := &survey{}
		for _, file := range f.below(root) {
			if !hasExtension(file, ".yaml", ".yml") {
				continue
			}
			if text := f.decoded(file); MayLead(text) || mayDefineSource(text) || strings.Contains(text, clusterLabel) {
				s.objects = append(s.objects, manifest.Read(build.Parse(file, text), false).Objects...)
			}
		}
		s.Add(s.objects)
		s.clusters = clustersOf(s.objects)
		for _, o := range s.objects {
			s.included = append(s.included, includedFolders(root, o)...)
		}
		return s
	})
}

// IsIncluded reports whether a path lies where a GitRepository's include puts the files of another source.
func (f *Follower) IsIncluded(name string) bool {
	holds := func(folder string) bool { return tree.Within(name, folder) }
	return slices.ContainsFunc(f.Roots, func(root string) bool {
		return holds(root) && slices.ContainsFunc(f.survey(root).included, holds)
	})
}
