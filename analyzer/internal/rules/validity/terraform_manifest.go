package validity

import (
	"cmp"
	"fmt"

	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

// checkTerraformManifests finds what the provider refuses of a kubernetes_manifest before any server sees it.
// A plan or a state has got past that.
func checkTerraformManifests(pass *rule.Pass) {
	if pass.Unit.Format != object.TerraformConfig {
		return
	}
	for _, resource := range pass.Unit.Resources {
		o := resource.Object
		if resource.Type != "kubernetes_manifest" || o == nil {
			continue
		}
		if status := o.Get("status"); status != nil {
			pass.Report(rule.Fault{
				Object: o, At: status, OnKey: true,
				Message: fmt.Sprintf("%s has a status, which kubernetes_manifest refuses", o),
				Help:    "Remove it. For a file, filter the key out: { for k, v in yamldecode(...) : k => v if k != \"status\" }.",
			})
		}
		if !o.Get("metadata", "namespace").IsSet() && isSurelyNamespaced(pass, o) {
			pass.Report(rule.Fault{
				Object: o, At: cmp.Or(o.Get("metadata"), o.Root), Target: "namespace",
				Message: fmt.Sprintf("%s %s has no metadata.namespace, which kubernetes_manifest requires of its kind", o.Kind, o.Name),
				Help:    "State it, even if it is \"default\".",
			})
		}
	}
}

// isSurelyNamespaced is false for a custom kind whose CRD is not at hand.
func isSurelyNamespaced(pass *rule.Pass, o *object.Object) bool {
	if o.BuiltIn() {
		return o.Namespaced()
	}
	definesKind := func(crd *object.Object) bool {
		kind, usable := crd.Defines()
		return usable && kind == o.GroupKind
	}
	for crd := range pass.Graph.VisibleWhere(kinds.CRD, definesKind) {
		return crd.Get("spec", "scope").Str() == "Namespaced"
	}
	return false
}
