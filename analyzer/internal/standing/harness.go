package standing

import (
	"path"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/tree"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// TestInputs lists the files and folders that a document of a test harness holds or names. They are patterns to wait for
// and objects to be refused as often as objects to apply. The sources are the references of Chainsaw
// (kyverno.github.io/chainsaw), kuttl (github.com/kudobuilder/kuttl, docs/testing) and `kyverno test`.
func TestInputs(file string, root *value.Node) (inputs []string) {
	dir := path.Dir(file)
	group, _, _ := strings.Cut(root.Get("apiVersion").Text(), "/")
	kind := root.Get("kind").Text()
	holdsFolder := group == "chainsaw.kyverno.io" && kind == "Test" ||
		group == "kuttl.dev" && kind != "TestSuite" || isKuttlAssertion(file)
	if holdsFolder && dir != "." {
		inputs = append(inputs, dir)
	}
	switch {
	case group == "chainsaw.kyverno.io":
		// What a test applies from outside its folder may be the very thing under test.
		return append(inputs, pathsUnder(root, dir, "assert", "error", "patch", "delete")...)
	case group == "kuttl.dev":
		return append(inputs, pathsUnder(root, dir, "testDirs", "assert", "error")...)
	case group == "cli.kyverno.io" || strings.HasPrefix(path.Base(file), "kyverno-test."):
		named := pathsUnder(root, dir, "resources", "targetResources",
			"patchedResource", "patchedResources", "generatedResource", "cloneSourceResource")
		// A resource in another folder may be a real manifest that the policy is tried on.
		return slices.DeleteFunc(named, func(name string) bool { return !tree.Within(name, dir) })
	}
	return inputs
}

// isKuttlAssertion goes by the names, such as 00-assert.yaml, by which kuttl knows a file that has no document of its own.
func isKuttlAssertion(file string) bool {
	step, role, _ := strings.Cut(path.Base(file), "-")
	isStep := step != "" && strings.Trim(step, "0123456789") == ""
	if !isStep || role != "assert.yaml" && role != "errors.yaml" {
		return false
	}
	words := strings.FieldsFunc(path.Dir(file), func(r rune) bool { return strings.ContainsRune("/-_.", r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains([]string{"test", "tests", "e2e", "kuttl"}, word)
	})
}

// pathsUnder takes each text at or below one of the keys as a path from the folder.
func pathsUnder(root *value.Node, dir string, keys ...string) (paths []string) {
	root.Walk(func(node *value.Node) bool {
		if !slices.Contains(keys, node.Key()) {
			return true
		}
		for _, given := range append(slices.Collect(node.Items()), node, node.Get("file")) {
			if name := path.Join(dir, given.Str()); given.Str() != "" && name != "." {
				paths = append(paths, name)
			}
		}
		return false
	})
	return paths
}
