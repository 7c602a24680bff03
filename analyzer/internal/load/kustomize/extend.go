package kustomize

import (
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/value"
)

// FilesOf lists the files that a folder's kustomization reads.
func (r *Reader) FilesOf(dir string) (files []string) {
	for _, l := range r.layersBelow([]string{dir}) {
		files = append(files, l.files...)
	}
	return files
}

// edited gives a field of a kustomization as a deployer's change leaves it. Maps merge. A list gains the change's
// items, and an entry of images or replicas replaces the one of its name.
func edited(old *value.Node, change value.Node) value.Node {
	switch {
	case old.Kind() != change.Kind():
	case old.Kind() == value.Map:
		for _, pair := range change.Fields() {
			old = old.With(*pair)
		}
		return *old
	case old.Kind() == value.List:
		var items []value.Node
		for item := range old.Items() {
			items = append(items, *item)
		}
		for item := range change.Items() {
			name := item.Get("name")
			items = slices.DeleteFunc(items, func(other value.Node) bool { return name.IsSet() && name.Equal(other.Get("name")) })
			items = append(items, *item)
		}
		return *old.WithChildren(items)
	}
	return change
}
