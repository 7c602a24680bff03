package deployer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// shape is the type that a field of a deployer's spec must have. The shapes cover what decides which files are applied.
type shape struct {
	path string
	kind value.Kind
}

var (
	fluxShapes = []shape{
		{"path", value.String}, {"sourceRef", value.Map}, {"targetNamespace", value.String}, {"components", value.List},
		{"postBuild", value.Map}, {"postBuild.substitute", value.Map}, {"postBuild.substituteFrom", value.List},
		{"chart", value.Map}, {"chart.spec.chart", value.String}, {"chart.spec.sourceRef", value.Map},
		{"chart.spec.valuesFiles", value.List}, {"valuesFrom", value.List},
	}
	applicationShapes = []shape{{"source", value.Map}, {"sources", value.List}, {"destination", value.Map}}
	argoSourceShapes  = []shape{
		{"repoURL", value.String}, {"path", value.String}, {"helm", value.Map}, {"kustomize", value.Map}, {"directory", value.Map},
		{"helm.valueFiles", value.List}, {"helm.values", value.String}, {"helm.parameters", value.List},
		{"kustomize.images", value.List}, {"kustomize.components", value.List},
	}
)

// malformed finds the first reason why a deployer's controller cannot tell what to apply.
func malformed(o *object.Object, holder *Holder) (finding.Finding, bool) {
	spec := o.Get("spec")
	var misfit *value.Node
	var wanted value.Kind
	check := func(start *value.Node, shapes []shape) {
		for _, s := range shapes {
			node := start.Get(strings.Split(s.path, ".")...)
			if misfit == nil && node.IsSet() && node.Kind() != s.kind && isFinal(node) {
				misfit = node
				wanted = s.kind
			}
		}
	}
	check(o.Root, []shape{{"spec", value.Map}})
	switch o.GroupKind {
	case fluxKustomization, helmRelease:
		check(spec, fluxShapes)
	case application:
		check(spec, applicationShapes)
		for _, from := range argoSources(spec) {
			check(from, argoSourceShapes)
		}
	default:
		return finding.Finding{}, false
	}
	fault := object.Fault{Object: o, Target: finding.MalformedDeployer}
	switch {
	case misfit != nil:
		fault.At = misfit
		fault.Message = fmt.Sprintf("%s of %s must be a %s, so nothing is applied", misfit.Key(), o, wanted)
		fault.Help = "Check its indentation, and the reference of the " + o.Kind + "."
	case !hasSource(o):
		fault.At = cmp.Or(spec, o.Root)
		fault.Message = fmt.Sprintf("%s names no source, so nothing is applied", o)
		fault.Help = "Add the source, or check its spelling and indentation."
		fault.Missing = true
		if holder.Provisional || o.Unit == nil || !o.Unit.Built {
			// A file that no build lists may be a patch.
			fault.Severity = finding.Note
		}
	default:
		return finding.Finding{}, false
	}
	return fault.Finding(finding.RenderFailed, finding.Error), true
}

func hasSource(o *object.Object) bool {
	if IsFlux(o) {
		return sourceRef(o).Get("name").IsSet()
	}
	hasURL := func(from *value.Node) bool { return from.Get("repoURL") != nil }
	return o.Get("spec", "sourceHydrator").IsSet() || o.Get("spec", "sources").IsUnknown() ||
		slices.ContainsFunc(argoSources(o.Get("spec")), hasURL)
}
