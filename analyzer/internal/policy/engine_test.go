package policy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/graph"
	"github.com/klint-dev/klint/analyzer/internal/load/manifest"
	"github.com/klint-dev/klint/analyzer/internal/object"
	"github.com/klint-dev/klint/analyzer/internal/parse"
	"github.com/klint-dev/klint/analyzer/internal/rule"
)

const routedService = `
apiVersion: v1
kind: Service
metadata: {name: s%[1]d, namespace: shop, labels: {app: s%[1]d}}
spec: {selector: {app: s%[1]d}, ports: [{name: http, port: 80, targetPort: http}]}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: s%[1]d, namespace: shop, labels: {app: s%[1]d}}
spec:
  ingressClassName: nginx
  rules:
  - host: s%[1]d.example.com
    http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: s%[1]d, port: {name: http}}}}]}
---
`

func BenchmarkBuiltInsOn1000Ingresses(b *testing.B) {
	var text strings.Builder
	for i := range 1000 {
		fmt.Fprintf(&text, routedService, i)
	}
	unit, settings := &object.Unit{}, &config.Settings{}
	unit.Add(manifest.Read(parse.Documents("a.yaml", text.String()), true).Objects...)
	units := []*object.Unit{unit}
	resolved := graph.New(b.Context(), units, settings, nil)
	engine, err := Load(b.Context(), settings)
	if err != nil {
		b.Fatal(err)
	}
	pass := rule.Pass{Unit: unit, Graph: resolved.Scope(unit), World: resolved.World.View(unit), Settings: settings}
	for b.Loop() {
		if findings, err := engine.Check(b.Context(), pass, func(string) bool { return true }); err != nil || len(findings) > 0 {
			b.Fatal(findings, err)
		}
	}
}

func BenchmarkCompileBuiltIn(b *testing.B) {
	files, err := readEmbedded()
	if err != nil {
		b.Fatal(err)
	}
	for _, file := range files {
		if described, _ := file.metadata(); described.Custom.ID != "" {
			b.Run(described.Custom.ID, func(b *testing.B) {
				for b.Loop() {
					if _, err := file.compile(files, false); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
