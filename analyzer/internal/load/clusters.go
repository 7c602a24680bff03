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

// nameClusters adds the cluster to the names that builds of several clusters share.
func nameClusters(builds []*entry) {
	first := map[string]object.Destination{}
	shared := map[string]bool{}
	for _, e := range builds {
		if cluster, seen := first[e.Name]; seen && cluster != e.cluster {
			shared[e.Name] = true
		}
		first[e.Name] = e.cluster
	}
	for _, e := range builds {
		if shared[e.Name] && e.cluster.IsKnown() && e.unit != nil {
			e.unit.Name += " for " + e.cluster.String()
		}
	}
}
