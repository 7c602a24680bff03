package deployer

import (
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
)

// NamespacedKinds holds, for each kind that a CRD defines, whether all such CRDs give it a namespace.
type NamespacedKinds map[kinds.GroupKind]bool

// Add reads the CRDs among the objects.
func (n NamespacedKinds) Add(objects []*object.Object) {
	for _, o := range objects {
		if kind, usable := o.Defines(); usable {
			others, seen := n[kind]
			n[kind] = (others || !seen) && o.Get("spec", "scope").Str() == "Namespaced"
		}
	}
}

func (n NamespacedKinds) has(o *object.Object) bool {
	if o.BuiltIn() {
		isKind := func(api kinds.API) bool { return api.Kind == o.Kind && api.APIVersion == o.Get("apiVersion").Str() }
		return o.Namespaced() && slices.ContainsFunc(kinds.APIs(), isKind)
	}
	// All of Flux's own kinds have a namespace.
	return n[o.GroupKind] || strings.HasSuffix(o.Group, ".toolkit.fluxcd.io")
}

// WithoutNamespace reports the objects of a Flux Kustomization that the API server refuses, since Flux has no default namespace.
func (n NamespacedKinds) WithoutNamespace(unit *object.Unit) (faults []finding.Finding) {
	isLeftOut := func(fault finding.Finding) bool {
		return fault.Rule == finding.RenderFailed && fault.Severity == finding.Note && fault.Object == ""
	}
	if slices.ContainsFunc(unit.Faults, isLeftOut) {
		// A patch or a plugin that was left out may set the namespace.
		return nil
	}
	for _, o := range unit.Objects {
		namespace := o.Get("metadata", "namespace")
		if namespace.IsUnknown() || namespace.Text() != "" || !n.has(o) || o.FluxSetting("ssa") == "Ignore" {
			continue
		}
		fault := object.Fault{
			Object: o, At: o.Get("metadata"), Target: "namespace", Missing: true,
			Message: fmt.Sprintf("%s has no namespace and Flux has no default, so the API server refuses it", o),
			Help:    "Set metadata.namespace, the kustomization's namespace, or the Flux Kustomization's targetNamespace.",
		}
		faults = append(faults, fault.Finding("invalid-field", finding.Error))
	}
	return faults
}
