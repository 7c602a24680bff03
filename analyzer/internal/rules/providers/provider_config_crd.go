package providers

import (
	"fmt"

	"github.com/klint-dev/klint/analyzer/internal/finding"
	"github.com/klint-dev/klint/analyzer/internal/kinds"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/rule"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// checkOwnCRDs finds a kubernetes_manifest whose CRD the same root installs. The provider asks the cluster for the
// kind's schema while it plans, before anything is applied.
func checkOwnCRDs(pass *rule.Pass) {
	if pass.Unit.Format != object.TerraformConfig {
		return
	}
	own := map[kinds.GroupKind]*object.Object{}
	for _, crd := range pass.Graph.OfKind(kinds.CRD) {
		if kind, usable := crd.Defines(); usable && crd.Resource != nil && !crd.Resource.Data {
			own[kind] = crd
		}
	}
	for o := range pass.Objects() {
		crd := own[o.GroupKind]
		if crd == nil || o.Resource.Type != "kubernetes_manifest" || o.Cluster.Relate(crd.Cluster) > object.UndecidedCluster {
			continue
		}
		// One plan fails once, however many objects of the kind it has.
		delete(own, o.GroupKind)
		fault := rule.Fault{
			Severity: finding.Warning, Resource: o.Resource, At: o.Resource.At,
			Related: []source.Related{{Message: "the CRD", At: crd.Resource.At.Span()}},
			Message: fmt.Sprintf("%s needs the CRD of %s to plan, but %s installs that, so the first plan on a cluster fails",
				o.Resource.Address, o.Kind, crd.Resource.Address),
			Help: fmt.Sprintf("depends_on does not help. Install the CRD from a configuration of its own, use kubectl_manifest, "+
				"or first run `terraform apply -target='%s'`.", crd.Resource.Address),
		}
		if crd.Resource.Shadowed {
			fault.Severity = finding.Note
			fault.Help = "This is only a note, as the state or plan beside it has the CRD. " + fault.Help
		}
		pass.Report(fault)
	}
}
