package analyzer_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"
)

// BenchmarkProcessBesideRenderers times a public Flux and a public Argo CD repository, with an empty cache and again,
// beside `kustomize build | kubeconform` for each kustomization that klint builds. It needs -clones.
func BenchmarkProcessBesideRenderers(b *testing.B) {
	for _, program := range []string{"kustomize", "kubeconform"} {
		if _, err := exec.LookPath(program); err != nil {
			b.Skip(program + " is not on PATH")
		}
	}
	// Neither has a remote base, which Kustomize would download.
	timed := []string{"bjw-s-labs/home-ops", "OCP-on-NERC/nerc-ocp-config"}
	for _, repository := range readCorpus(b) {
		if slices.Contains(timed, repository.name) {
			b.Run(repository.name, func(b *testing.B) { timeBesideRenderers(b, repository.checkOut(b)) })
		}
	}
}

func timeBesideRenderers(b *testing.B, dir string) {
	klint, schemas := builtKlint(b), b.TempDir()
	writeSchemas(b, schemas)
	const pipelines = `schemas=$1; shift
for build; do
  kustomize build --load-restrictor LoadRestrictionsNone "$build" |
    kubeconform -strict -ignore-missing-schemas -schema-location "$schemas/{{.ResourceKind}}.json"
done`
	builds := builtKustomizations(b, dir)
	peers := append([]string{"sh", "-c", pipelines, "sh", schemas}, builds...)
	var cold, warm, piped []time.Duration
	for range 3 {
		cache := b.TempDir()
		took, _, _ := timeWithCache(b, dir, cache, []string{klint, "check"})
		cold = append(cold, took)
		took, _, _ = timeWithCache(b, dir, cache, []string{klint, "check"})
		warm = append(warm, took)
		took, _, _ = timeProcess(b, dir, peers)
		piped = append(piped, took)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(builds)), "kustomizations")
	b.ReportMetric(median(cold), "cold-ms")
	b.ReportMetric(median(warm), "warm-ms")
	b.ReportMetric(median(piped), "piped-ms")
	b.ReportMetric(median(cold)/median(piped), "cold/piped")
	b.ReportMetric(median(warm)/median(cold), "warm/cold")
}

// builtKustomizations reads the folders from the headings of `klint render`.
func builtKustomizations(b *testing.B, dir string) (builds []string) {
	_, rendered, _ := timeProcess(b, dir, []string{builtKlint(b), "render"})
	for _, heading := range regexp.MustCompile(`(?m)^# ([^\s:]+)`).FindAllStringSubmatch(rendered, -1) {
		if _, err := os.Stat(filepath.Join(dir, heading[1], "kustomization.yaml")); err == nil {
			builds = append(builds, heading[1])
		}
	}
	if len(builds) == 0 {
		b.Fatal("klint built no kustomization")
	}
	slices.Sort(builds)
	return slices.Compact(builds)
}
