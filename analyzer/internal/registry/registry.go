// Package registry holds what klint knows of Kubernetes' own references and of each operator. The knowledge lies in
// data/, in one file for each ecosystem. This package reads those files and answers questions about them.
package registry

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/parse"
)

//go:embed data/*.yaml
var data embed.FS

// coreFile is read first, so that Kubernetes' own rows come before those that extend them.
const coreFile = "data/kubernetes.yaml"

// index holds the rows of all the files, in the forms in which they are asked for.
type index struct {
	// all has the lists of every file, joined.
	all Ecosystem

	workloads   []kinds.GroupKind
	kinds       map[kinds.GroupKind]*Kind
	families    map[string][]kinds.GroupKind
	rows        Rows
	existing    map[kinds.GroupKind][]*Existing
	podLabels   map[string][]string
	groupsToday map[string]string
}

// loaded reads the files on first use, so that a command which needs none of them starts no slower.
var loaded = sync.OnceValue(func() *index {
	x, err := load()
	if err != nil {
		// The files are part of the program, and a test reads them.
		panic(err)
	}
	return x
})

// Preload starts to read the files on another processor. They are a third of the work of a small check.
func Preload() { go loaded() }

func load() (*index, error) {
	names, err := fs.Glob(data, "data/*.yaml")
	if err != nil {
		return nil, err
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == coreFile })
	x := &index{
		kinds:       map[kinds.GroupKind]*Kind{},
		families:    map[string][]kinds.GroupKind{},
		existing:    map[kinds.GroupKind][]*Existing{},
		podLabels:   map[string][]string{},
		groupsToday: map[string]string{},
	}
	for _, name := range slices.Insert(names, 0, coreFile) {
		text, err := data.ReadFile(name)
		if err != nil {
			return nil, err
		}
		ecosystem, err := read(string(text))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		x.add(ecosystem)
	}
	return x, nil
}

func read(text string) (*Ecosystem, error) {
	// The values get no file name, so that no finding points into a file which the user does not have.
	documents := parse.Documents("", text)
	if len(documents) != 1 {
		return nil, fmt.Errorf("it has %d documents, not one", len(documents))
	}
	if faults := documents[0].Faults; len(faults) > 0 {
		return nil, fmt.Errorf("line %d: %s", faults[0].At.Line, faults[0].Message)
	}
	ecosystem := &Ecosystem{}
	return ecosystem, Decode(documents[0].Root, ecosystem)
}

func (x *index) add(e *Ecosystem) {
	x.all.References = append(x.all.References, x.rows.AddReferences(e.References...)...)
	x.all.Producers = append(x.all.Producers, e.Producers...)
	x.rows.AddProducers(e.Producers...)
	x.all.Annotations = append(x.all.Annotations, e.Annotations...)
	x.all.ConfiguresOnly = append(x.all.ConfiguresOnly, e.ConfiguresOnly...)
	x.all.RuntimePodLabels = append(x.all.RuntimePodLabels, e.RuntimePodLabels...)
	x.all.InjectedPorts = append(x.all.InjectedPorts, e.InjectedPorts...)
	x.all.InjectedImages = append(x.all.InjectedImages, e.InjectedImages...)
	x.all.FillingAnnotations = append(x.all.FillingAnnotations, e.FillingAnnotations...)
	x.all.CopyingAnnotations = append(x.all.CopyingAnnotations, e.CopyingAnnotations...)
	for _, row := range e.RenamedGroups {
		x.groupsToday[row.Key] = row.Value
	}
	for _, row := range e.Kinds {
		x.kinds[row.Kind] = row
		if row.PodTemplate != nil {
			x.workloads = append(x.workloads, row.Kind)
		}
		if row.Family != "" {
			x.families[row.Family] = append(x.families[row.Family], row.Kind)
		}
	}
	for _, row := range e.Existing {
		x.existing[row.Kind] = append(x.existing[row.Kind], row)
	}
	for _, row := range e.PodLabels {
		for _, key := range row.Keys {
			x.podLabels[key] = append(x.podLabels[key], row.Workloads...)
		}
	}
}

// ParseKind is kinds.Parse, but gives a group that was renamed its present name.
func ParseKind(apiVersion, kind string) kinds.GroupKind {
	parsed := kinds.Parse(apiVersion, kind)
	if parsed.BuiltIn() {
		return parsed
	}
	if group, renamed := loaded().groupsToday[parsed.Group]; renamed {
		parsed.Group = group
	}
	return parsed
}

// Namespaced tells a kind's scope where no CRD does. It is true for a custom kind that klint does not know.
func Namespaced(kind kinds.GroupKind) bool {
	if kind.BuiltIn() {
		return !kind.BuiltInWithoutNamespace()
	}
	row := loaded().kinds[kind]
	return row == nil || !row.ClusterScoped
}

// KnowsScope reports whether Namespaced tells a fact, and not its default.
func KnowsScope(kind kinds.GroupKind) bool {
	x := loaded()
	return kind.BuiltIn() || x.kinds[kind] != nil || x.rows.references.exact[kind] != nil || x.rows.producers.exact[kind] != nil
}

// IsShared reports whether many units commonly use one object of the kind.
func IsShared(kind kinds.GroupKind) bool {
	row := loaded().kinds[kind]
	return row != nil && row.Shared
}

// PodTemplate returns where a workload kind keeps the metadata and spec of its pods.
func PodTemplate(kind kinds.GroupKind) (path Path, isWorkload bool) {
	if row := loaded().kinds[kind]; row != nil && row.PodTemplate != nil {
		return *row.PodTemplate, true
	}
	return Path{}, false
}

// Workloads lists the kinds that have a pod template.
func Workloads() []kinds.GroupKind { return loaded().workloads }

// IsWorkload reports whether objects of the kind are pods, or have a template for pods.
func IsWorkload(kind kinds.GroupKind) bool {
	_, isWorkload := PodTemplate(kind)
	return isWorkload
}

// NameWords lists the words that people add to a name to say that it is of this kind, such as "svc".
func NameWords(kind kinds.GroupKind) []string {
	if row := loaded().kinds[kind]; row != nil {
		return row.NameWords
	}
	return nil
}

// Family lists the kinds that are easily taken for this one, with the kind itself. Most kinds have none.
func Family(kind kinds.GroupKind) []kinds.GroupKind {
	if row := loaded().kinds[kind]; row != nil {
		return loaded().families[row.Family]
	}
	return nil
}

// Edges lists every reference that klint follows.
func Edges() []*Edge { return loaded().all.References }

// EdgesFrom lists the built-in references of one kind, or those of PodSpec.
func EdgesFrom(kind kinds.GroupKind) []*Edge { return loaded().rows.references.of(kind) }

// Producers lists everything that a controller is known to make from another object.
func Producers() []*Producer { return loaded().all.Producers }

// ReadAnnotations lists the annotations of which klint knows where they are read.
func ReadAnnotations() []*Annotations { return loaded().all.Annotations }

// ExistingOf lists the objects of a kind that every cluster has.
func ExistingOf(kind kinds.GroupKind) []*Existing { return loaded().existing[kind] }

// ConfiguresOnly reports whether a custom kind is known to make no Services or pods but those that Producers lists.
func ConfiguresOnly(kind kinds.GroupKind) bool {
	return slices.ContainsFunc(loaded().all.ConfiguresOnly, func(pattern kinds.GroupKind) bool {
		return matchesKind(pattern, kind)
	})
}

// WorkloadsGiven lists the kinds of workload, without their groups, to whose pods a controller adds the label.
func WorkloadsGiven(label string) []string {
	podLabels := loaded().podLabels
	if workloads, found := podLabels[label]; found {
		return workloads
	}
	if prefix, _, hasPrefix := strings.Cut(label, "/"); hasPrefix {
		return podLabels[prefix+"/*"]
	}
	return nil
}

// IsRuntimePodLabel reports whether programs or injectors commonly set the label on running pods.
func IsRuntimePodLabel(label string) bool {
	return slices.Contains(loaded().all.RuntimePodLabels, label)
}

// IsInjectedPort reports whether a port name is that of a sidecar which is in no manifest.
func IsInjectedPort(name string) bool { return slices.Contains(loaded().all.InjectedPorts, name) }

// IsInjectedImage reports whether an injector replaces the whole of a container that has this image.
func IsInjectedImage(image string) bool { return slices.Contains(loaded().all.InjectedImages, image) }

// FillingAnnotations lists the annotations that ask a controller to add keys to a ConfigMap or Secret.
func FillingAnnotations() []string { return loaded().all.FillingAnnotations }

// IsCopyingAnnotation reports whether the annotation asks a controller to copy its object to other namespaces.
func IsCopyingAnnotation(key string) bool { return MatchesAny(loaded().all.CopyingAnnotations, key) }
