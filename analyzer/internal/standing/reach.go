package standing

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/pick"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// reach is all that the deployers which are not parked apply.
type reach struct {
	builds   map[*Subject]bool
	patterns []string
	// folders holds those of the builds. Siblings counts each with one step of its path left open, in turn.
	folders  map[string]bool
	siblings map[string]int
	// entered holds the folders of the builds, and all above them.
	entered map[string]bool
}

// reachOf follows the deployers of the roots.
func reachOf(roots []*Subject) *reach {
	r := &reach{builds: map[*Subject]bool{}, folders: map[string]bool{}, siblings: map[string]int{}, entered: map[string]bool{}}
	var follow func(holder *Subject)
	follow = func(holder *Subject) {
		r.patterns = append(r.patterns, holder.MayDeploy...)
		for _, s := range holder.Deploys {
			if !r.builds[s] {
				r.add(s)
				follow(s)
			}
		}
	}
	for _, root := range roots {
		follow(root)
	}
	return r
}

// isRoot reports whether a subject has deployers, and needs no other to apply it.
func (s *Subject) isRoot() bool {
	return len(s.Deploys)+len(s.MayDeploy) > 0 && (!s.OfDeployer || s.Standing.Level == object.Deployed)
}

func (r *reach) add(s *Subject) {
	r.builds[s] = true
	for _, folder := range append([]string{s.Path}, s.Folders...) {
		if !r.folders[folder] {
			r.folders[folder] = true
			for _, open := range withOneStepOpen(folder) {
				r.siblings[open]++
			}
		}
		for ; !r.entered[folder]; folder = path.Dir(folder) {
			r.entered[folder] = true
		}
	}
}

// withOneStepOpen makes apps/*/prod and the like of apps/web/prod, so that apps/api/prod is its sibling as apps/web/dev is.
func withOneStepOpen(folder string) (patterns []string) {
	if folder == "." {
		return nil
	}
	steps := strings.Split(folder, "/")
	for i := range steps {
		patterns = append(patterns, path.Join(path.Join(steps[:i]...), "*", path.Join(steps[i+1:]...)))
	}
	return patterns
}

// passesBy reports whether the deployers reach a build's siblings and not the build.
func (r *reach) passesBy(s *Subject) bool {
	if !s.IsBuild || s.Standing.Level != object.Presumed || r.builds[s] || s.isAppliedByScript {
		return false
	}
	mayMatch := func(pattern string) bool { return value.MayBecome(pattern, s.Path) }
	return (slices.ContainsFunc(withOneStepOpen(s.Path), r.reachesSiblings) || r.passesByGroupOf(s.Path)) &&
		!slices.ContainsFunc(r.patterns, mayMatch)
}

// manySiblings is enough to show that a folder is a collection of builds.
const manySiblings = 3

// reachesSiblings asks for more at the top of a repository, where folders lie side by side for many reasons.
func (r *reach) reachesSiblings(open string) bool {
	return r.siblings[open] >= manySiblings || r.siblings[open] > 0 && open != "*"
}

// passesByGroupOf is for a build such as base/mesh/gateway, where nothing in base/mesh is reached and much else in base is.
func (r *reach) passesByGroupOf(folder string) bool {
	group := path.Dir(folder)
	collection := path.Dir(group)
	return collection != "." && !r.entered[group] && r.siblings[path.Join(collection, "*")] >= manySiblings
}

// parkUnreachedRoots parks each bare build with deployers that the other deployers pass by. Its own do not count, or the
// root of an app of apps would park itself. The least goes first, and none is parked that reaches more than all others.
func parkUnreachedRoots(roots []*Subject) {
	roots = pick.Where(roots, func(root *Subject) bool { return root.Standing.Level != object.Parked })
	all := reachOf(roots)
	sizes := map[*Subject]int{}
	var doubtful []*Subject
	for _, root := range roots {
		if !root.OfDeployer && all.passesBy(root) {
			sizes[root] = len(reachOf([]*Subject{root}).builds)
			doubtful = append(doubtful, root)
		}
	}
	slices.SortStableFunc(doubtful, func(a, b *Subject) int { return cmp.Compare(sizes[a], sizes[b]) })
	for _, root := range doubtful {
		others := pick.Where(roots, func(other *Subject) bool { return other != root && other.Standing.Level != object.Parked })
		if rest := reachOf(others); rest.passesBy(root) && len(rest.builds) >= sizes[root] {
			root.Standing = object.ParkedAs(Unreached)
		}
	}
}
