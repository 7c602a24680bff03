package load

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/load/deployer"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// giveClusters tells the roots that hold Flux's deployers which cluster they are. All that a root leads to
// inherits that, unless a deployer names another.
//
// A folder of deployers that nothing applies may also be one of many that a source outside the input applies
// together. So it counts as a cluster only if it applies itself, lies at clusters/NAME as Flux's guide has it,
// or defines a deployer that another such folder defines too.
func giveClusters(roots []*entry) {
	folders := map[*entry]string{}
	var own, named []string
	definedIn := map[object.Key]string{}
	for _, e := range roots {
		for _, o := range e.objects() {
			if !deployer.Is(o) || !deployer.IsFlux(o) {
				continue
			}
			folder := e.folder()
			folders[e] = folder
			if other, defined := definedIn[o.Key()]; defined && other != folder && len(e.deploys) > 0 {
				named = append(named, other, folder)
			}
			definedIn[o.Key()] = folder
		}
		if _, isFlux := folders[e]; isFlux && e.bootstrap != nil {
			own = append(own, folders[e])
		}
	}
	for e, folder := range folders {
		root := outermost(own, folder)
		if e.bootstrap != nil {
			root = folder
		}
		e.cluster.Root = cmp.Or(root, underClusters(folder), outermost(named, folder))
	}
}

// folder is the one that a root stands for.
func (e *entry) folder() string {
	switch {
	case e.bootstrap != nil:
		return e.bootstrap.Dir
	case e.Plan != nil:
		return e.Dir
	}
	return path.Dir(e.replacedWith)
}

// outermost returns the highest of the folders that holds a name, or nothing.
func outermost(folders []string, name string) (found string) {
	for _, folder := range folders {
		if tree.Within(name, folder) && (found == "" || tree.Within(found, folder)) {
			found = folder
		}
	}
	return found
}

// underClusters cuts a path after clusters/NAME, and is empty for any other.
func underClusters(folder string) string {
	steps := strings.Split(folder, "/")
	if i := slices.Index(steps, "clusters"); i >= 0 && i+1 < len(steps) {
		return path.Join(steps[:i+2]...)
	}
	return ""
}

// nameClusters tells apart the builds that share a name, by their cluster and then by their deployer's namespace.
// A fault that several of them have is then one finding.
func nameClusters(builds []*entry) {
	addToNames(builds, " for ", func(e *entry) string { return e.cluster.String() })
	addToNames(builds, " in ", func(e *entry) string {
		if e.deployer == nil {
			return ""
		}
		return e.deployer.Namespace
	})
}

func addToNames(builds []*entry, joint string, labelOf func(*entry) string) {
	builds = slices.DeleteFunc(slices.Clone(builds), func(e *entry) bool { return e.unit == nil })
	labels := map[string]string{}
	differ := map[string]bool{}
	for _, e := range builds {
		if other, seen := labels[e.unit.Name]; seen && other != labelOf(e) {
			differ[e.unit.Name] = true
		}
		labels[e.unit.Name] = labelOf(e)
	}
	for _, e := range builds {
		if differ[e.unit.Name] && labelOf(e) != "" {
			e.unit.Name += joint + labelOf(e)
		}
	}
}
