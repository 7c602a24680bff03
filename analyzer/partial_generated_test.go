package analyzer_test

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer/internal/testkit"
)

// dependentShapes are objects that depend on each other. In each, <X> and <Y> stand for names and <P> for a port.
var dependentShapes = []string{
	`{apiVersion: v1, kind: Service, metadata: {name: "<X>", namespace: shop, labels: {app: "<X>"}},
  spec: {selector: {tier: "<Y>-tier"}, ports: [{name: p<P>, port: <P>, targetPort: p<P>}]}}`,
	`{apiVersion: apps/v1, kind: Deployment, metadata: {name: "<X>-server", namespace: shop},
  spec: {selector: {matchLabels: {app: "<X>"}}, template: {metadata: {labels: {app: "<X>", tier: "<X>-tier"}},
  spec: {containers: [{name: a, image: a, ports: [{name: p<P>, containerPort: <P>}],
  env: [{name: A, valueFrom: {configMapKeyRef: {name: "<Y>", key: p<P>}}}]}]}}}}`,
	`{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: "<X>", namespace: shop},
  spec: {ingressClassName: edge, defaultBackend: {service: {name: "<Y>", port: {number: <P>}}}}}`,
	`{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: edge}, spec: {controller: ingress.k8s.aws/alb}}`,
	`{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: "<X>", namespace: edge},
  spec: {rules: [{backendRefs: [{name: "<Y>", namespace: shop, port: <P>}]}]}}`,
	`{apiVersion: gateway.networking.k8s.io/v1beta1, kind: ReferenceGrant, metadata: {name: routes, namespace: shop},
  spec: {from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: edge}], to: [{group: '', kind: Service}]}}`,
	`{apiVersion: v1, kind: ConfigMap, metadata: {name: "<X>", namespace: shop}, data: {p<P>: a}}`,
	`{apiVersion: example.com/v1, kind: Widget, metadata: {name: "<X>", namespace: shop}, spec: {size: <P>}}`,
	`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {group: example.com, scope: Namespaced, names: {kind: Widget, plural: widgets},
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema:
  {type: object, properties: {spec: {type: object, properties: {size: {type: integer, maximum: <P>}}}}}}}]}}`,
	`{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: "<X>", namespace: shop},
  spec: {chartRef: {kind: OCIRepository, name: remote}}}`,
}

// computedNames gives each folder its way to write a name that only a render shows, if it has one.
var computedNames = map[string]string{
	"east/plain": "", "east/overlay": "", "west/plain": "", "west/far/overlay": "",
	"flux/overlay": "${prefix}", "chart/templates": "{{ .Values.prefix }}", "nested/templates": "{{ .Values.prefix }}",
}

// layout gives each file's object, and the name that the deployers and values put in.
type layout struct {
	objects map[string]string
	prefix  string
}

var applicationNames = rapid.SampledFrom([]string{"orders", "billing"})

func (l layout) add(t *rapid.T) {
	folder := rapid.SampledFrom(slices.Sorted(maps.Keys(computedNames))).Draw(t, "folder")
	shape := rapid.IntRange(0, len(dependentShapes)-1).Draw(t, "shape")
	written := func(label string) string {
		name := applicationNames.Draw(t, label)
		if computed := computedNames[folder]; computed != "" && rapid.Bool().Draw(t, "computed") {
			return computed
		}
		return name
	}
	port := rapid.SampledFrom([]string{"80", "81"}).Draw(t, "port")
	text := strings.NewReplacer("<X>", written("name"), "<Y>", written("target"), "<P>", port).Replace(dependentShapes[shape])
	l.objects[fmt.Sprintf("%s/object-%d.yaml", folder, shape)] = text + "\n"
}

func (l layout) files() map[string]string {
	files := map[string]string{
		"chart/Chart.yaml":  "{apiVersion: v2, name: chart, version: 1.0.0}",
		"chart/values.yaml": "prefix: " + l.prefix,
		"cluster/flux.yaml": `{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: a, namespace: flux-system},
  spec: {path: ./flux/overlay, sourceRef: {kind: GitRepository, name: flux-system}, postBuild: {substitute: {prefix: ` + l.prefix + `}}}}`,
		"flux/overlay/kustomization.yaml": "resources: []",
		// This is an app of apps: one chart makes the Application that gives another its values.
		"nested/Chart.yaml": "{apiVersion: v2, name: nested, version: 1.0.0}",
		"root/Chart.yaml":   "{apiVersion: v2, name: root, version: 1.0.0}",
		"root/values.yaml":  "prefix: " + l.prefix,
		"root/templates/app.yaml": `{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: nested, namespace: argocd},
  spec: {destination: {namespace: shop}, source: {repoURL: "https://example.com/a.git", path: nested,
  helm: {valuesObject: {prefix: "{{ .Values.prefix }}"}}}}}`,
	}
	resources := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(l.objects)) {
		files[name] = l.objects[name]
		if folder := path.Dir(name); path.Base(folder) == "overlay" {
			resources[folder] = append(resources[folder], path.Base(name))
			files[folder+"/kustomization.yaml"] = "resources: [" + strings.Join(resources[folder], ", ") + "]"
		}
	}
	return files
}

func TestPartialRunsAgreeWithFullOnesInGeneratedTrees(t *testing.T) {
	testkit.NeedGit(t)
	testkit.FixSeed(t)
	named, staged := 0, 0
	rapid.Check(t, func(drawn *rapid.T) {
		l := layout{objects: map[string]string{}, prefix: "orders"}
		for range rapid.IntRange(6, 14).Draw(drawn, "objects") {
			l.add(drawn)
		}
		earlier := l.files()
		file := rapid.SampledFrom(slices.Sorted(maps.Keys(l.objects))).Draw(drawn, "file")
		switch rapid.SampledFrom([]string{"add", "delete", "rename"}).Draw(drawn, "change") {
		case "add":
			l.add(drawn)
		case "delete":
			delete(l.objects, file)
		default:
			l.prefix = "billing"
		}
		o := newOracle(t, drawn)
		o.compare(earlier, l.files(), file)
		named += o.named
		staged += o.staged
	})
	if named == 0 || staged == 0 {
		t.Errorf("compared %d findings of named files and %d of changes", named, staged)
	}
}
