package analyzer_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var klintBinary = flag.String("klint", "", "the binary that the benchmarks of whole processes time")

func builtKlint(t testing.TB) string {
	if *klintBinary == "" {
		t.Skip("run `make bench`")
	}
	return *klintBinary
}

// BenchmarkProcessBesidePeers times whole processes in turns, so that a busy machine slows all alike. It
// takes the peers that are on PATH, and reports the median of each and klint's share of that.
func BenchmarkProcessBesidePeers(b *testing.B) {
	klint, schemas := builtKlint(b), b.TempDir()
	writeSchemas(b, schemas)
	for _, size := range []struct{ objects, rounds int }{{10, 41}, {10_000, 7}} {
		b.Run(fmt.Sprint(size.objects), func(b *testing.B) {
			dir := b.TempDir()
			planted := writeWorkload(b, dir, size.objects)
			files, _ := filepath.Glob(filepath.Join(dir, "*.yaml"))
			commands := slices.DeleteFunc([][]string{
				{klint, "check", ".", "--format", "json"},
				{"kubeconform", "-strict", "-schema-location", schemas + "/{{.ResourceKind}}.json", "."},
				{"kube-linter", "lint", "."},
				append([]string{"kube-score", "score", "--output-format", "ci"}, files...),
			}, func(command []string) bool {
				_, err := exec.LookPath(command[0])
				return err != nil
			})
			times := make([][]time.Duration, len(commands))
			for range size.rounds {
				for i, command := range commands {
					took, output, _ := timeProcess(b, dir, command)
					if times[i] = append(times[i], took); i == 0 && strings.Count(output, `"severity": "error"`) != planted {
						b.Fatalf("klint did not report the %d planted faults", planted)
					}
				}
			}
			b.ReportMetric(0, "ns/op")
			for i, command := range commands {
				name := filepath.Base(command[0])
				if b.ReportMetric(median(times[i]), name+"-ms"); i > 0 {
					b.ReportMetric(median(times[0])/median(times[i]), "klint/"+name)
				}
			}
		})
	}
}

// BenchmarkProcessWithPacks times both packs on 10,000 objects, in turns with kube-linter's default checks.
func BenchmarkProcessWithPacks(b *testing.B) {
	klint, dir := builtKlint(b), b.TempDir()
	if _, err := exec.LookPath("kube-linter"); err != nil {
		b.Skip("kube-linter is not on PATH")
	}
	writeWorkload(b, dir, 10_000)
	var own, peer []time.Duration
	for range 3 {
		took, output, _ := timeProcess(b, dir, []string{klint, "check", ".", "--enable", "security,resilience", "--format", "json"})
		if !strings.Contains(output, `"rule": "missing-budget"`) {
			b.Fatal("the packs did not run")
		}
		own = append(own, took)
		took, _, _ = timeProcess(b, dir, []string{"kube-linter", "lint", "."})
		peer = append(peer, took)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(own), "klint-ms")
	b.ReportMetric(median(peer), "kube-linter-ms")
	b.ReportMetric(median(own)/median(peer), "klint/kube-linter")
}

func timeProcess(b *testing.B, dir string, command []string) (time.Duration, string, *os.ProcessState) {
	// Each run starts with an empty cache, as the peers have none.
	return timeWithCache(b, dir, b.TempDir(), command)
}

func timeWithCache(b *testing.B, dir, cache string, command []string) (time.Duration, string, *os.ProcessState) {
	process := exec.Command(command[0], command[1:]...)
	process.Env = append(os.Environ(), "KLINT_CACHE="+cache)
	process.Dir = dir
	start := time.Now()
	output, err := process.Output()
	took := time.Since(start)
	// The linters find faults and say so with status 1. kubeconform must find none, or its schemas are wrong.
	if status := process.ProcessState.ExitCode(); status < 0 || status > 1 || status == 1 && command[0] == "kubeconform" {
		b.Fatalf("%s: %v: %.300s", command[0], err, output)
	}
	return took, string(output), process.ProcessState
}

func median(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2].Microseconds()) / 1000
}

// schema is the part of OpenAPI that kubeconform needs.
type schema struct {
	Ref        string             `json:"$ref,omitempty"`
	Type       string             `json:"type,omitempty"`
	Required   []string           `json:"required,omitempty"`
	Properties map[string]*schema `json:"properties,omitempty"`
	Items      *schema            `json:"items,omitempty"`
	Additional json.RawMessage    `json:"additionalProperties,omitempty"`
}

// writeSchemas makes strict, standalone schemas for the workload's kinds from Kubernetes' own
// OpenAPI document, so that kubeconform downloads nothing while it is timed.
func writeSchemas(b *testing.B, dir string) {
	module, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "k8s.io/kubernetes").Output()
	if err != nil {
		b.Fatal(err)
	}
	var swagger struct{ Definitions map[string]*schema }
	text, err := os.ReadFile(filepath.Join(strings.TrimSpace(string(module)), "api/openapi-spec/swagger.json"))
	if err == nil {
		err = json.Unmarshal(text, &swagger)
	}
	if err != nil {
		b.Fatal(err)
	}
	names := []string{"apps.v1.Deployment", "core.v1.Service", "core.v1.ServiceAccount", "core.v1.ConfigMap", "networking.v1.Ingress"}
	for _, name := range names {
		text, err := json.Marshal(inline(swagger.Definitions["io.k8s.api."+name], swagger.Definitions))
		if err != nil {
			b.Fatal(err)
		}
		writeFiles(b, dir, map[string]string{strings.ToLower(filepath.Ext(name)[1:]) + ".json": string(text)})
	}
}

func inline(s *schema, definitions map[string]*schema) *schema {
	switch {
	case s == nil:
		return nil
	case strings.HasSuffix(s.Ref, ".IntOrString") || strings.HasSuffix(s.Ref, ".Quantity"):
		return &schema{}
	case s.Ref != "":
		return inline(definitions[strings.TrimPrefix(s.Ref, "#/definitions/")], definitions)
	}
	whole := &schema{Type: s.Type, Required: s.Required, Items: inline(s.Items, definitions), Properties: map[string]*schema{}}
	for name, property := range s.Properties {
		whole.Properties[name], whole.Additional = inline(property, definitions), json.RawMessage("false")
	}
	if !strings.Contains(string(s.Additional), "$ref") && whole.Additional == nil {
		whole.Additional = s.Additional
	}
	return whole
}
