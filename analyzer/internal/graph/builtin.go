package graph

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
)

// withContent holds the objects of every cluster whose keys or ports can be judged.
var withContent = sync.OnceValue(func() map[string]*object.Object {
	const text = `
{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "kube-root-ca.crt"}, "data": {"ca.crt": ""}}
{"apiVersion": "v1", "kind": "Service", "metadata": {"name": "kubernetes", "namespace": "default", "labels": {"component": "apiserver", "provider": "kubernetes"}}, "spec": {"ports": [{"name": "https", "port": 443}]}}`
	objects := map[string]*object.Object{}
	for _, document := range parse.Documents("", text) {
		o := object.New(document.Root)
		o.Role = object.External
		objects[o.Name] = o
	}
	return objects
})

// inEveryCluster reports whether Kubernetes makes the object itself, and returns it if its content is known.
func inEveryCluster(key object.Key) (*object.Object, bool) {
	switch key.GroupKind {
	case kinds.ConfigMap:
		if key.Name == "kube-root-ca.crt" {
			return withContent()[key.Name], true
		}
		return nil, key.Name == "extension-apiserver-authentication" && key.Namespace == "kube-system"
	case kinds.Service:
		if key.Name == "kubernetes" && key.Namespace == "default" {
			return withContent()[key.Name], true
		}
	case kinds.ServiceAccount:
		return nil, key.Name == "default"
	case priorityClass:
		return nil, key.Name == "system-cluster-critical" || key.Name == "system-node-critical"
	case clusterRole:
		return nil, strings.HasPrefix(key.Name, "system:") || slices.Contains([]string{"cluster-admin", "admin", "edit", "view"}, key.Name)
	case role:
		return nil, strings.HasPrefix(key.Name, "system:") || key.Name == "extension-apiserver-authentication-reader" && key.Namespace == "kube-system"
	}
	return nil, false
}

// selectsAPIServer reports whether a monitor is for the Service that every cluster has.
func selectsAPIServer(ref *Reference) bool {
	if ref.GroupKind != kinds.Service || !slices.Contains(ref.namespaces(), "default") && !slices.Contains(ref.namespaces(), anyNamespace) {
		return false
	}
	return len(ref.Selector.Unmet(withContent()["kubernetes"].Labels(), kinds.Service).requirements) == 0 &&
		slices.ContainsFunc(ref.Selector.requirements, requirement.isPair)
}

// declaredExternal reports whether the configuration says that the target exists elsewhere. For a
// selector, that is any entry of the selected kind whose name is a value of the selector, or a glob that fits one.
func declaredExternal(declared []config.External, ref *Reference) bool {
	fits := func(glob, text string) bool {
		matches, _ := path.Match(glob, text)
		return glob == "" || matches
	}
	return slices.ContainsFunc(declared, func(entry config.External) bool {
		return entry.Kind == ref.Kind && fits(entry.Namespace, ref.Namespace) &&
			(entry.Name == "" || entry.Name == "*" || slices.ContainsFunc(ref.words(), func(word string) bool { return fits(entry.Name, word) }))
	})
}
