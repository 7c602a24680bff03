package analyzer_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/klint-dev/klint/analyzer"
)

func shapeObject(apiVersion, kind, metadata, rest string) string {
	return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {%s}\n%s\n", apiVersion, kind, metadata, rest)
}

func shapeWorkload(metadata, labels string) string {
	const container = "{name: server, image: server, ports: [{name: http, containerPort: 8080}]}"
	spec := fmt.Sprintf("spec: {template: {metadata: {labels: {%s}}, spec: {containers: [%s]}}}", labels, container)
	return shapeObject("apps/v1", "Deployment", metadata, spec)
}

func shapeService(metadata, selector, targetPort string) string {
	spec := fmt.Sprintf("spec: {selector: {%s}, ports: [{name: http, port: 80, targetPort: %s}]}", selector, targetPort)
	return shapeObject("v1", "Service", metadata+", labels: {tier: web}", spec)
}

// growthShapes are inputs in which many references lead to the same many objects. Each is the text of one file,
// in which NUMBER stands for the file's number.
func growthShapes() map[string]string {
	const (
		own        = "name: app-NUMBER, namespace: shop"
		monitoring = "monitoring.coreos.com/v1"
		everyTier  = "selector: {matchLabels: {tier: web}}"
	)
	workload := shapeWorkload(own, "app: app-NUMBER, tier: web")
	return map[string]string{
		"services":        workload + shapeService(own, "tier: web", "http"),
		"wrong port name": workload + shapeService(own, "tier: web", "htpp"),
		"undeclared port": workload + shapeService(own, "tier: web", "9090"),
		"unknown labels":  shapeWorkload(own, "app: app-NUMBER, v: $VERSION") + shapeService(own, "app: app-NUMBER", "80"),
		"namespaces": shapeWorkload("name: web, namespace: has-NUMBER", "app: web") +
			shapeService("name: web, namespace: has-NUMBER", "app: web", "http") +
			shapeService("name: web, namespace: lacks-NUMBER", "app: web", "http"),
		"network policies": workload + shapeObject("networking.k8s.io/v1", "NetworkPolicy", own,
			"spec: {podSelector: {}, ingress: [{ports: [{port: http}]}]}"),
		"budgets": workload + shapeObject("policy/v1", "PodDisruptionBudget", own, "spec: {"+everyTier+"}"),
		"service monitors": workload + shapeService(own, "tier: web", "http") + shapeObject(monitoring, "ServiceMonitor", own,
			"spec: {namespaceSelector: {any: true}, "+everyTier+", endpoints: [{port: http}, {targetPort: 8080}]}"),
		"pod monitors": workload + shapeObject(monitoring, "PodMonitor", own,
			"spec: {"+everyTier+", podMetricsEndpoints: [{port: metrics}]}"),
		"routes to copies": shapeObject("v1", "Service", "name: web, namespace: shop", "spec: {ports: [{port: 80}]}") +
			shapeObject("gateway.networking.k8s.io/v1", "HTTPRoute", own,
				"spec: {rules: [{backendRefs: [{name: web, port: 80}]}]}"),
		"duplicates": shapeObject("v1", "ConfigMap", "name: settings, namespace: shop", "data: {level: level-NUMBER}"),
	}
}

func writeShape(tb testing.TB, shape string, count int) analyzer.Options {
	files := map[string]string{}
	for i := range count {
		files[fmt.Sprintf("%d.yaml", i)] = strings.ReplaceAll(shape, "NUMBER", fmt.Sprint(i))
	}
	dir := tb.TempDir()
	writeFiles(tb, dir, files)
	// The objects have only the fields that their references need, so the server's verdict is beside the point.
	return analyzer.Options{Dir: dir, Disable: validityRules()}
}

// The bytes that a run allocates do not depend on how busy the machine is, as its time does.
func TestAllocationGrowsInStepWithTheInput(t *testing.T) {
	const few, factor, tolerance = 100, 6, 1.25
	for name, shape := range growthShapes() {
		t.Run(name, func(t *testing.T) {
			allocated := func(options analyzer.Options) float64 {
				var before, after runtime.MemStats
				runtime.ReadMemStats(&before)
				check(t, options)
				runtime.ReadMemStats(&after)
				return float64(after.TotalAlloc - before.TotalAlloc)
			}
			small, large := writeShape(t, shape, few), writeShape(t, shape, few*factor)
			check(t, small) // The first run builds tables that later runs share.
			if growth := allocated(large) / allocated(small); growth > factor*tolerance {
				t.Errorf("%d times the input allocates %.1f times as much", factor, growth)
			}
		})
	}
}

// BenchmarkShapes also shows the searches that allocate nothing. The time for a file should not rise with their number.
func BenchmarkShapes(b *testing.B) {
	for name, shape := range growthShapes() {
		for _, count := range []int{400, 4000} {
			b.Run(fmt.Sprintf("%s/%d", name, count), func(b *testing.B) {
				options := writeShape(b, shape, count)
				for b.Loop() {
					check(b, options)
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*count), "µs/file")
			})
		}
	}
}
