package analyzer_test

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klint-dev/klint/analyzer"
)

// previewedEdits change one value in each resource of exportedApp. The API server accepts them all.
var previewedEdits = strings.NewReplacer(`"info"`, `"debug"`, `:1"`, `:2"`, `"targetPort": "http"`, `"targetPort": 8080`,
	`"Prefix"`, `"Exact"`)

// writePreview writes what `pulumi preview --json` does for an update of each resource of writeExport's stack.
// The earlier state has its outputs, as in an export. Only the last Ingress has a fault.
func writePreview(b *testing.B, name string, resources int) {
	file, err := os.Create(name)
	if err != nil {
		b.Fatal(err)
	}
	out := bufio.NewWriter(file)
	const provider = exportURN + "pulumi:providers:kubernetes::prod"
	fmt.Fprintf(out, `{"steps": [{"op": "same", "urn": %q, "newState": {"custom": true, "id": "1", `+
		`"type": "pulumi:providers:kubernetes", "inputs": {"context": "prod"}}}`, provider)
	for i := range resources {
		token, body := exportedApp[i%len(exportedApp)][0], exportedApp[i%len(exportedApp)][1]
		app := fmt.Sprintf("app-%d", i/len(exportedApp))
		port := "80"
		if i == resources-1 {
			port = "81"
		}
		apiVersion, kind, _ := strings.Cut(strings.TrimPrefix(token, "core/"), ":")
		urn := exportURN + "kubernetes:" + token + "::" + app
		object := fmt.Sprintf(`"apiVersion": %q, "kind": %q, "metadata": {"name": %q, "namespace": "shop"}, %s`,
			apiVersion, kind, app, strings.NewReplacer("NAME", app, "PORT", port).Replace(body))
		shared := fmt.Sprintf(`"urn": %q, "custom": true, "id": "shop/%s", "type": "kubernetes:%s", "provider": "%s::1",
			"sourcePosition": "project:///index.ts#12,5"`, urn, app, token, provider)
		step := fmt.Appendf(nil, `{"op": "update", "urn": %[1]q, "provider": "%[2]s::1",
			"oldState": {%[3]s, "inputs": {%[4]s}, "outputs": {"__inputs": {%[4]s}, %[4]s}},
			"newState": {%[3]s, "inputs": {%[5]s}}}`, urn, provider, shared, object, previewedEdits.Replace(object))
		var record bytes.Buffer
		if err := json.Indent(&record, step, "        ", "    "); err != nil {
			b.Fatal(err)
		}
		fmt.Fprintf(out, ",\n%s", &record)
	}
	fmt.Fprintf(out, `], "changeSummary": {"same": 1, "update": %d}}`, resources)
	if err := out.Flush(); err != nil {
		b.Fatal(err)
	}
	if err := file.Close(); err != nil {
		b.Fatal(err)
	}
}

// BenchmarkPulumiPreview is to be held against BenchmarkPulumiExport, which has the same stack and no update to judge.
func BenchmarkPulumiPreview(b *testing.B) {
	dir := b.TempDir()
	writePreview(b, filepath.Join(dir, "preview.json"), 20_000)
	for b.Loop() {
		report, err := analyzer.Check(b.Context(), analyzer.Options{Dir: dir})
		if err != nil || len(report.Findings) != 1 || report.Findings[0].Rule != "backend-port" {
			b.Fatalf("want only the planted backend-port, got %+v, %v", report, err)
		}
	}
}
