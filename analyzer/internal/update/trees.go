package update

import (
	"cmp"
	"path"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// Trees are the two sides of a change in git.
type Trees struct {
	Earlier, Later []*object.Unit
	Edits          *tree.Change
	// Text returns the content of a file of the later tree.
	Text func(name string) string
}

// gitHistory works out from two trees what their deployers will do.
type gitHistory struct {
	Trees
	// successors gives the later build of each earlier one that has one.
	successors map[*object.Unit]*object.Unit
	// later holds the objects of the later tree by kind and name, in any namespace.
	later map[object.Key][]*object.Object
}

// OfTrees pairs the objects of two trees: within one build or file first, then across the builds of one cluster.
func OfTrees(trees Trees) *Change {
	// Terraform's files prove no update, and a state or a plan has its own two sides.
	isOfStack := func(unit *object.Unit) bool { return unit.Format.IsTerraform() || unit.Format.IsPulumi() }
	trees.Earlier = slices.DeleteFunc(slices.Clone(trees.Earlier), isOfStack)
	trees.Later = slices.DeleteFunc(slices.Clone(trees.Later), isOfStack)
	h := &gitHistory{Trees: trees, successors: map[*object.Unit]*object.Unit{}, later: map[object.Key][]*object.Object{}}
	h.pairBuilds()
	for _, unit := range h.Later {
		for _, o := range unit.Objects {
			h.later[nameOf(o)] = append(h.later[nameOf(o)], o)
		}
	}

	c := &Change{history: h}
	objects := matcher[*object.Object]{earlier: namedObjects(h.Earlier), later: namedObjects(h.Later)}
	for _, o := range objects.earlier {
		if isStorage(o) && !o.Unit.IsParked() {
			c.storage = append(c.storage, o)
		}
	}
	objects.found = func(before, after *object.Object) { c.pairs = append(c.pairs, h.pairOf(before, after)) }
	h.pairObjects(&objects)
	c.added = objects.later
	c.removed = slices.DeleteFunc(objects.earlier, func(o *object.Object) bool { return o.Unit.IsParked() || h.remains(o) })
	return c
}

func nameOf(o *object.Object) object.Key { return object.Key{GroupKind: o.GroupKind, Name: o.Name} }

// namedObjects leaves out those with a generated name, each of which is a new object.
func namedObjects(units []*object.Unit) (objects []*object.Object) {
	for _, unit := range units {
		for _, o := range unit.Objects {
			if o.Role == object.Whole && o.Name != "" {
				objects = append(objects, o)
			}
		}
	}
	return objects
}

// matcher pairs the items of two sides in rounds, and holds those that are left.
type matcher[T comparable] struct {
	earlier, later []T
	found          func(before, after T)
}

// likeness is what two items must share in one round. What is parked was never applied, so it pairs only with its like.
type likeness struct {
	key         object.Key
	cluster     object.Destination
	build       *object.Unit
	place, more string
	parked      bool
}

// round pairs the items whose likeness is the only one on each side, if they fit. Fits may be nil.
func (m *matcher[T]) round(likenessOf func(item T, isEarlier bool) (likeness, bool), fits func(before, after T) bool) {
	if len(m.earlier) == 0 || len(m.later) == 0 {
		return
	}
	type group struct {
		earlier, later int
		after          T
	}
	groups := make(map[likeness]group, len(m.later))
	for _, item := range m.later {
		if key, applies := likenessOf(item, false); applies {
			groups[key] = group{later: groups[key].later + 1, after: item}
		}
	}
	for _, item := range m.earlier {
		if key, applies := likenessOf(item, true); applies {
			alike := groups[key]
			alike.earlier++
			groups[key] = alike
		}
	}
	taken := map[T]bool{}
	m.earlier = slices.DeleteFunc(m.earlier, func(item T) bool {
		key, applies := likenessOf(item, true)
		alike := groups[key]
		if !applies || alike.earlier != 1 || alike.later != 1 || fits != nil && !fits(item, alike.after) {
			return false
		}
		m.found(item, alike.after)
		taken[alike.after] = true
		return true
	})
	m.later = slices.DeleteFunc(m.later, func(item T) bool { return taken[item] })
}

// pairBuilds knows a deployer's build by the deployer, wherever its folder lies, and any other by its name or folder.
func (h *gitHistory) pairBuilds() {
	isPlain := func(unit *object.Unit) bool { return !unit.Built }
	builds := matcher[*object.Unit]{
		earlier: slices.DeleteFunc(slices.Clone(h.Earlier), isPlain),
		later:   slices.DeleteFunc(slices.Clone(h.Later), isPlain),
		found:   func(before, after *object.Unit) { h.successors[before] = after },
	}
	byDeployer := func(describe func(*object.Unit) likeness, fits func(before, after *object.Unit) bool) {
		builds.round(func(unit *object.Unit, _ bool) (likeness, bool) {
			if unit.Deployer == nil {
				return likeness{}, false
			}
			alike := describe(unit)
			alike.parked = unit.IsParked()
			return alike, true
		}, fits)
	}
	byDeployer(func(unit *object.Unit) likeness {
		return likeness{key: unit.Deployer.Key(), cluster: unit.Cluster, place: holderOf(unit), more: unit.Dir}
	}, nil)
	byDeployer(func(unit *object.Unit) likeness {
		return likeness{key: unit.Deployer.Key(), cluster: unit.Cluster, place: holderOf(unit)}
	}, nil)
	byDeployer(func(unit *object.Unit) likeness { return likeness{key: unit.Deployer.Key(), cluster: unit.Cluster} }, nil)
	byDeployer(func(unit *object.Unit) likeness { return likeness{key: nameOf(unit.Deployer)} },
		func(before, after *object.Unit) bool {
			return !before.Cluster.Differs(after.Cluster) && mayShareNamespace(before.Deployer, after.Deployer)
		})

	builds.round(func(unit *object.Unit, _ bool) (likeness, bool) {
		alike := likeness{cluster: unit.Cluster, place: unit.Name, more: string(unit.Format), parked: unit.IsParked()}
		return alike, unit.Deployer == nil
	}, isSameRelease)
	builds.round(func(unit *object.Unit, isEarlier bool) (likeness, bool) {
		alike := likeness{cluster: unit.Cluster, place: unit.Dir, more: string(unit.Format), parked: unit.IsParked()}
		if isEarlier {
			alike.place = h.laterFolder(unit)
		}
		return alike, unit.Deployer == nil && unit.Standing.Level != object.Deployed
	}, isSameRelease)
}

// isSameRelease is false for a chart that is installed under another name, which is no upgrade.
func isSameRelease(before, after *object.Unit) bool {
	if before.Format != object.Helm || len(before.Releases) == 0 || len(after.Releases) == 0 {
		return true
	}
	return before.Releases[0].Name == after.Releases[0].Name
}

// holderOf names the build or the file that holds a build's deployer.
func holderOf(unit *object.Unit) string {
	deployer := cmp.Or(unit.Deployer.MadeBy, unit.Deployer)
	if deployer.Unit != nil && deployer.Unit.Built {
		return deployer.Unit.Name
	}
	return deployer.Root.Span().File()
}

func mayShareNamespace(a, b *object.Object) bool {
	return a.Namespace == b.Namespace || a.NamespaceGuessed || b.NamespaceGuessed || a.NamespaceUnknown || b.NamespaceUnknown
}

// laterFolder follows a build's folder by the files that git saw move out of it.
func (h *gitHistory) laterFolder(unit *object.Unit) string {
	for _, name := range unit.Files {
		if later, moved := h.Edits.Renamed[name]; moved && path.Dir(name) == unit.Dir {
			return path.Dir(later)
		}
	}
	return unit.Dir
}

// laterFile is the later name of the file of an earlier object.
func (h *gitHistory) laterFile(before *object.Object) string {
	file := before.Root.Span().File()
	return cmp.Or(h.Edits.Renamed[file], file)
}

func (h *gitHistory) pairObjects(objects *matcher[*object.Object]) {
	objects.round(func(o *object.Object, isEarlier bool) (likeness, bool) {
		alike := likeness{key: o.Key(), parked: o.Unit.IsParked()}
		switch {
		case o.Unit.Built && isEarlier:
			alike.build = h.successors[o.Unit]
			return alike, alike.build != nil
		case o.Unit.Built:
			alike.build = o.Unit
		case isEarlier:
			alike.place = h.laterFile(o)
		default:
			alike.place = o.Root.Span().File()
		}
		return alike, true
	}, nil)
	objects.round(func(o *object.Object, _ bool) (likeness, bool) {
		return likeness{key: o.Key(), place: o.Unit.Name, parked: o.Unit.IsParked()}, !o.Unit.Built
	}, nil)
	objects.round(func(o *object.Object, _ bool) (likeness, bool) {
		return likeness{key: o.Key(), cluster: o.Unit.Cluster}, o.Unit.Deployer != nil && !o.Unit.IsParked()
	}, func(before, after *object.Object) bool {
		// Where no cluster is known, only deployers that lie together are taken to share one.
		return before.Unit.Cluster.IsKnown() || path.Dir(holderOf(before.Unit)) == path.Dir(holderOf(after.Unit))
	})
}

// remains reports whether the later tree may still apply an object that could not be paired. It may be there twice, be
// only a part now, or have gained the namespace that was a guess.
func (h *gitHistory) remains(before *object.Object) bool {
	isDeployed := before.Unit != nil && before.Unit.Standing.Level == object.Deployed
	return slices.ContainsFunc(h.later[nameOf(before)], func(after *object.Object) bool {
		switch {
		case !mayShareNamespace(before, after), after.Unit.IsParked():
			return false
		case isDeployed:
			return after.Unit.Standing.Level == object.Deployed && !before.Unit.Cluster.Differs(after.Unit.Cluster)
		}
		return true
	})
}

func (h *gitHistory) sameOwner(before, after *object.Object) bool {
	if before.Unit.Built || after.Unit.Built {
		return h.successors[before.Unit] == after.Unit
	}
	return path.Dir(h.laterFile(before)) == path.Dir(after.Root.Span().File())
}

func (h *gitHistory) relate(before, other *object.Object) object.Relation {
	switch {
	case before.Unit == other.Unit, h.sameOwner(before, other):
		return object.SameCluster
	case other.Unit.IsParked(), before.Unit.Standing.Level != other.Unit.Standing.Level:
		return object.ProbablyDifferentCluster
	}
	return before.Unit.Cluster.Relate(other.Unit.Cluster)
}

var persistentVolume = kinds.GroupKind{Kind: "PersistentVolume"}

func isStorage(o *object.Object) bool {
	return o.GroupKind == kinds.StorageClass || o.GroupKind == persistentVolume
}
