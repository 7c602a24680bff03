package analyzer_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"strings"
	"testing"
	"time"

	"github.com/klint-dev/klint/analyzer"
)

const exportURN = "urn:pulumi:dev::shop::"

// exportedApp is the type and the body of each resource of one application, which is called NAME.
var exportedApp = [][2]string{
	{"core/v1:ConfigMap", `"data": {"level": "info"}`},
	{
		"apps/v1:Deployment",
		`"spec": {"replicas": 2, "selector": {"matchLabels": {"app": "NAME"}}, "template": {"metadata": {"labels": {"app": "NAME"}},
		"spec": {"containers": [{"name": "app", "image": "registry.example.com/NAME:1", "ports": [{"name": "http", "containerPort": 8080}],
		"envFrom": [{"configMapRef": {"name": "NAME"}}]}]}}}`,
	},
	{"core/v1:Service", `"spec": {"selector": {"app": "NAME"}, "ports": [{"port": 80, "targetPort": "http"}]}`},
	{"networking.k8s.io/v1:Ingress", `"spec": {"rules": [{"host": "NAME.example.com", "http": {"paths": [{"path": "/", "pathType": "Prefix",
		"backend": {"service": {"name": "NAME", "port": {"number": PORT}}}}]}}]}`},
}

// writeExport writes a stack as `pulumi stack export` does, with each object three times over. Only the last Ingress has a fault.
func writeExport(b *testing.B, name string, resources int) {
	file, err := os.Create(name)
	if err != nil {
		b.Fatal(err)
	}
	out := bufio.NewWriter(file)
	const provider = exportURN + "pulumi:providers:kubernetes::prod"
	fmt.Fprintf(
		out,
		`{"version": 3, "deployment": {"resources": [{"urn": %q, "custom": true, "id": "1", `+
			`"type": "pulumi:providers:kubernetes", "inputs": {"context": "prod"}}`,
		provider,
	)
	for i := range resources {
		token, app, port := exportedApp[i%len(exportedApp)][0], fmt.Sprintf("app-%d", i/len(exportedApp)), "80"
		if i == resources-1 {
			port = "81"
		}
		apiVersion, kind, _ := strings.Cut(strings.TrimPrefix(token, "core/"), ":")
		object := fmt.Sprintf(`"apiVersion": %q, "kind": %q, "metadata": {"name": %q, "namespace": "shop"}, %s`,
			apiVersion, kind, app, strings.NewReplacer("NAME", app, "PORT", port).Replace(exportedApp[i%len(exportedApp)][1]))
		var record bytes.Buffer
		err := json.Indent(
			&record,
			fmt.Appendf(nil, `{"urn": "%[1]skubernetes:%[2]s::%[3]s", "custom": true, "id": "shop/%[3]s", "type": "kubernetes:%[2]s",
			"inputs": {%[4]s}, "outputs": {"__inputs": {%[4]s}, %[4]s}, "provider": "%[5]s::1", "sourcePosition": "project:///index.ts#12,5"}`,
				exportURN, token, app, object, provider),
			"            ",
			"    ",
		)
		if err != nil {
			b.Fatal(err)
		}
		fmt.Fprintf(out, ",\n%s", &record)
	}
	fmt.Fprint(out, "]}}\n")
	if err := out.Flush(); err != nil {
		b.Fatal(err)
	}
	if err := file.Close(); err != nil {
		b.Fatal(err)
	}
}

// peakMemory samples what the Go runtime holds from the system while work runs.
func peakMemory(work func()) (peak uint64) {
	debug.FreeOSMemory()
	done := make(chan struct{})
	go func() {
		defer close(done)
		work()
	}()
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for running := true; running; {
		select {
		case <-done:
			running = false
		case <-time.After(5 * time.Millisecond):
		}
		metrics.Read(samples)
		peak = max(peak, samples[0].Value.Uint64()-samples[1].Value.Uint64())
	}
	return peak
}

func BenchmarkPulumiExport(b *testing.B) {
	dir := b.TempDir()
	name := filepath.Join(dir, "stack.json")
	writeExport(b, name, 20_000)
	info, err := os.Stat(name)
	if err != nil {
		b.Fatal(err)
	}
	b.SetBytes(info.Size())
	var peak uint64
	for b.Loop() {
		var report *analyzer.Report
		peak = max(peak, peakMemory(func() { report, err = analyzer.Check(b.Context(), analyzer.Options{Dir: dir}) }))
		if err != nil || len(report.Findings) != 1 || report.Findings[0].Rule != "backend-port" {
			b.Fatalf("want only the planted backend-port, got %+v, %v", report, err)
		}
	}
	b.ReportMetric(float64(info.Size())/(1<<20), "file-MiB")
	b.ReportMetric(float64(peak)/(1<<20), "peak-MiB")
	b.ReportMetric(float64(peak)/float64(info.Size()), "peak/file")
}
