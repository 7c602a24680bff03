package discover

import (
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// LeftOut reports whether a checkout may lack a path on purpose: git ignores it, or it lies in a submodule
// or outside a sparse checkout.
func LeftOut(files tree.Tree, roots []string, name string) bool {
	i := slices.IndexFunc(roots, func(root string) bool { return tree.Within(name, root) })
	if i < 0 {
		return false
	}
	if inSubmodule(files, roots[i], name) {
		return true
	}
	var ignores ignoreList
	folder := roots[i]
	for step := range strings.SplitSeq(strings.TrimPrefix(name, folder+"/"), "/") {
		ignores = ignores.with(files, folder)
		// What is absent could be a folder, unless its name says otherwise.
		if folder = path.Join(folder, step); ignores.excludes(folder, folder != name || path.Ext(name) == "") {
			return true
		}
	}
	return files.Tracking(name) == tree.Sparse
}

func inSubmodule(files tree.Tree, root, name string) bool {
	text, _ := tree.Read(files, path.Join(root, ".gitmodules"), source.SniffBytes, 0)
	for line := range strings.Lines(text) {
		key, folder, _ := strings.Cut(line, "=")
		if strings.TrimSpace(key) == "path" && tree.Within(name, path.Join(root, strings.TrimSpace(folder))) {
			return true
		}
	}
	return false
}
