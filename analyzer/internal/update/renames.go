package update

import (
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// renames tells a holder with a new name from one that goes while another comes: what used the one now uses the other.
type renames struct {
	*Change
	// byName holds the added objects by kind and name, and byKind by kind alone.
	byName map[object.Key][]*object.Object
	byKind map[kinds.GroupKind][]*object.Object
	// edited holds each name that an edit of an object has put in the place of another.
	edited map[nameEdit]bool
	// earlierMounts and laterMounts are those of each claim, by its key.
	earlierMounts, laterMounts map[object.Key][]mount
}

type nameEdit struct{ from, to string }

// mount is one use of a claim by a workload.
type mount struct {
	workload *object.Object
	volume   string
}

func newRenames(c *Change) *renames {
	r := &renames{
		Change: c, byName: map[object.Key][]*object.Object{}, byKind: map[kinds.GroupKind][]*object.Object{},
		edited: map[nameEdit]bool{}, earlierMounts: map[object.Key][]mount{}, laterMounts: map[object.Key][]mount{},
	}
	for _, o := range c.added {
		r.byName[nameOf(o)] = append(r.byName[nameOf(o)], o)
		r.byKind[o.GroupKind] = append(r.byKind[o.GroupKind], o)
		addMounts(r.laterMounts, o)
	}
	for _, o := range c.removed {
		addMounts(r.earlierMounts, o)
		if o.GroupKind != kinds.Claim {
			continue
		}
		// The workload may be in a dependency that has not been fetched, so that only the values name the claim.
		for _, sides := range c.history.editedValues(o) {
			r.addEdits(sides[0], sides[1])
		}
	}
	for _, p := range c.pairs {
		if p.before.Root == p.after.Root {
			continue
		}
		addMounts(r.earlierMounts, p.before)
		addMounts(r.laterMounts, p.after)
		if p.after.PodTemplate() == nil {
			r.addEdits(p.before.Get("spec"), p.after.Get("spec"))
		}
	}
	return r
}

func addMounts(mounts map[object.Key][]mount, workload *object.Object) {
	for volume := range workload.PodTemplate().Get("spec", "volumes").Items() {
		if name := volume.Get("persistentVolumeClaim", "claimName").Str(); name != "" {
			claim := object.Key{GroupKind: kinds.Claim, Namespace: workload.Namespace, Name: name}
			mounts[claim] = append(mounts[claim], mount{workload, volume.Get("name").Text()})
		}
	}
}

// addEdits finds the uses that klint has no row for, such as existingClaim in the values of a HelmRelease.
func (r *renames) addEdits(before, after *value.Node) {
	if before.Str() != after.Str() && before.Str() != "" && after.Str() != "" {
		r.edited[nameEdit{before.Str(), after.Str()}] = true
	}
	for key, field := range after.Fields() {
		r.addEdits(before.Get(key), field)
	}
	for i := 0; after.Kind() == value.List && i < after.Len(); i++ {
		r.addEdits(before.Index(i), after.Index(i))
	}
}

// successorOf returns the added object that a removed one has become, or nil.
func (r *renames) successorOf(before *object.Object) *object.Object {
	for _, after := range r.byKind[before.GroupKind] {
		if !before.NameUnknown && !after.NameUnknown && after.Key() != before.Key() &&
			r.history.sameOwner(before, after) && r.takesPlace(before, after) {
			return after
		}
	}
	return nil
}

func (r *renames) takesPlace(before, after *object.Object) bool {
	switch before.GroupKind {
	case kinds.Claim:
		return r.sharesMount(before, after) || r.edited[nameEdit{before.Name, after.Name}]
	case kinds.StatefulSet:
		template := func(o *object.Object) *value.Node {
			return o.Get("spec", "volumeClaimTemplates").Index(0).Get("metadata", "name")
		}
		return template(before).Equal(template(after)) && runSameProgram(before, after)
	case kinds.Namespace:
		return r.hasMoved(func(from, to *object.Object) bool { return from.Namespace == before.Name && to.Namespace == after.Name })
	case kinds.CRD:
		oldKind, _ := before.Defines()
		newKind, _ := after.Defines()
		return r.hasChangedKind(oldKind, newKind)
	}
	return r.edited[nameEdit{before.Name, after.Name}]
}

// sharesMount allows the workload a new name too, as when a prefix renames all objects of a build.
func (r *renames) sharesMount(before, after *object.Object) bool {
	for _, earlier := range r.earlierMounts[before.Key()] {
		for _, later := range r.laterMounts[after.Key()] {
			isSameWorkload := earlier.workload.Key() == later.workload.Key() || runSameProgram(earlier.workload, later.workload)
			isSameVolume := earlier.volume == later.volume || earlier.path() != "" && earlier.path() == later.path()
			if isSameWorkload && isSameVolume && r.history.relate(before, later.workload) <= object.UndecidedCluster {
				return true
			}
		}
	}
	return false
}

// path is where the workload's first container that mounts the volume sees it.
func (m mount) path() string {
	for container := range m.workload.PodTemplate().Get("spec", "containers").Items() {
		for mounted := range container.Get("volumeMounts").Items() {
			if mounted.Get("name").Text() == m.volume {
				return mounted.Get("mountPath").Text()
			}
		}
	}
	return ""
}

// runSameProgram compares the images of the first containers, without their tags.
func runSameProgram(a, b *object.Object) bool {
	repository := func(o *object.Object) string {
		image, _, _ := strings.Cut(o.PodTemplate().Get("spec", "containers").Index(0).Get("image").Text(), "@")
		name, _, _ := strings.Cut(image[strings.LastIndexByte(image, '/')+1:], ":")
		return name
	}
	return repository(a) != "" && repository(a) == repository(b)
}

// hasMoved reports whether any object keeps its kind and name, and changes as the test says.
func (r *renames) hasMoved(fits func(from, to *object.Object) bool) bool {
	for _, from := range r.removed {
		for _, to := range r.byName[nameOf(from)] {
			if fits(from, to) {
				return true
			}
		}
	}
	for _, p := range r.pairs {
		if p.replaced && fits(p.before, p.after) {
			return true
		}
	}
	return false
}

func (r *renames) hasChangedKind(oldKind, newKind kinds.GroupKind) bool {
	for _, from := range r.removed {
		if from.GroupKind == oldKind && len(r.byName[object.Key{GroupKind: newKind, Name: from.Name}]) > 0 {
			return true
		}
	}
	return false
}
