package references

import (
	"fmt"
	"slices"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// initialNamespaces are those that the API server makes by itself.
var initialNamespaces = []string{"default", "kube-system", "kube-public", "kube-node-lease"}

// reportInitialNamespaces finds a plan or a preview that creates a Namespace which every cluster has.
func reportInitialNamespaces(pass *rule.Pass) {
	if !pass.Unit.Format.IsPlan() {
		return
	}
	for _, o := range pass.Graph.OfKind(kinds.Namespace) {
		if o.Role != object.Whole || o.Resource == nil || o.Resource.Action != object.Create ||
			!slices.Contains(initialNamespaces, o.Name) {
			continue
		}
		// These two apply the object or only write it out, and so do not mind that it exists.
		if o.Resource.Type == "kubectl_manifest" || o.Resource.Through.Has("renderYamlToDirectory") {
			continue
		}
		help := "Read it with a data source, set its labels with kubernetes_labels, or import it."
		if pass.Unit.Format.IsPulumi() {
			help = "Read it with Namespace.get, change it with a NamespacePatch, or import it."
		}
		pass.Report(rule.Fault{
			Object: o, At: o.Get("metadata", "name"), Help: help,
			Message: fmt.Sprintf("%s is about to be created, but every cluster has it already", o),
		})
	}
}

// reportLogicalNamespaces finds a namespace that is the logical name of a Namespace which Pulumi names itself.
// That is wrong however little of the stack is shown. It returns the values that it has reported.
func reportLogicalNamespaces(pass *rule.Pass) map[*value.Node]bool {
	if !pass.Unit.Format.IsPulumi() {
		return nil
	}
	autoNamed := map[string]*object.Object{}
	for _, namespace := range pass.Graph.OfKind(kinds.Namespace) {
		if namespace.Role != object.Whole {
			continue
		}
		isAutoNamed := len(namespace.FormerNames) > 0 || namespace.NameUnknown && namespace.Resource.Inputs.Get("metadata", "name") == nil
		if isAutoNamed && !slices.Contains(initialNamespaces, namespace.Resource.Name) {
			autoNamed[namespace.Resource.Name] = namespace
		}
	}
	reported := map[*value.Node]bool{}
	for o := range pass.Objects() {
		written := o.Get("metadata", "namespace")
		meant := autoNamed[written.Str()]
		if meant == nil || !o.Namespaced() || o.Cluster.Relate(meant.Cluster) > object.UndecidedCluster ||
			len(pass.Graph.Copies(object.Key{GroupKind: kinds.Namespace, Name: written.Str()})) > 0 || hasBeenMade(o) {
			continue
		}
		reported[written] = true
		pass.Report(rule.Fault{
			Object: o, At: written, Related: []source.Related{meant.Related()}, Target: "Namespace/" + written.InClear(),
			Message: fmt.Sprintf("%s is put in Namespace %q, which does not exist", o, written),
			Help: fmt.Sprintf("That is the resource's logical name, but the object gets a generated one (%s): "+
				"refer to its metadata.name, or give it a fixed name.", meant),
		})
	}
	return reported
}

// hasBeenMade reports whether a cluster has accepted the object, which proves that its namespace exists.
func hasBeenMade(o *object.Object) bool {
	if o.Unit.Format == object.PulumiState {
		return o.Resource.Outputs.Get("metadata", "uid").Str() != ""
	}
	return o.Resource.Action == object.Same || o.Resource.Action == object.Update
}
