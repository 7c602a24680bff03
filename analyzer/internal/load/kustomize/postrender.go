package kustomize

import (
	"path"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/klint-dev/klint/analyzer/internal/load/build"
	"github.com/klint-dev/klint/analyzer/internal/load/helm"
	"github.com/klint-dev/klint/analyzer/internal/value"
)

// PostRender plans a release whose output goes through a kustomization with these fields, which a node asks for.
func (r *Reader) PostRender(install helm.Install, asked *value.Node, fields []value.Node) *build.Plan {
	l := &layer{dir: install.Dir, at: asked.Span()}
	root := value.NewMap(fields, l.at)
	r.fill(l, &root)
	rendered := &chart{
		name: asked, spec: types.HelmChart{Namespace: install.Namespace},
		install: install, outputFile: path.Join(l.dir, "klint-chart.yaml"),
	}
	l.charts = append(l.charts, rendered)
	l.files = append(l.files, r.helm.Plan(install).Files...)
	l.spec.Resources = append(l.spec.Resources, l.relative(rendered.outputFile))
	plan := r.plan(install.Name, l)
	plan.Provisional = !install.Whole
	return plan
}
