package analyzer_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"
)

// BenchmarkProcessBesideRenderers times a public Flux and a public Argo CD repository, with an empty cache and again,
// beside the real tools' output of each build piped to kubeconform. It needs -clones.
func BenchmarkProcessBesideRenderers(b *testing.B) {
	// Neither repository has a remote base, which the tools would download.
	trials := []struct {
		repository, tool string
		commands         func(b *testing.B, dir, rendered string) []string
	}{
		{"bjw-s-labs/home-ops", "flux", fluxBuilds},
		{"bjw-s-labs/home-ops", "kustomize", kustomizeBuilds},
		{"OCP-on-NERC/nerc-ocp-config", "kustomize", kustomizeBuilds},
	}
	corpus := readCorpus(b)
	for _, trial := range trials {
		b.Run(trial.repository+"/"+trial.tool, func(b *testing.B) {
			for _, program := range []string{trial.tool, "kubeconform"} {
				if _, err := exec.LookPath(program); err != nil {
					b.Skip(program + " is not on PATH")
				}
			}
			for _, repository := range corpus {
				if repository.name == trial.repository {
					dir := repository.checkOut(b)
					_, rendered, _ := timeProcess(b, dir, []string{builtKlint(b), "render"})
					timeBesideRenderers(b, dir, trial.commands(b, dir, rendered))
				}
			}
		})
	}
}

func timeBesideRenderers(b *testing.B, dir string, builds []string) {
	if len(builds) == 0 {
		b.Fatal("klint built nothing")
	}
	klint, schemas := builtKlint(b), b.TempDir()
	writeSchemas(b, schemas)
	const check = ` | kubeconform -strict -ignore-missing-schemas -summary -schema-location "$1/{{.ResourceKind}}.json"` + "\n"
	peers := []string{"sh", "-c", strings.Join(builds, check) + check, "sh", schemas}
	var cold, warm, piped []time.Duration
	var summaries string
	for range 3 {
		cache := b.TempDir()
		took, _, _ := timeWithCache(b, dir, cache, []string{klint, "check"})
		cold = append(cold, took)
		took, _, _ = timeWithCache(b, dir, cache, []string{klint, "check"})
		warm = append(warm, took)
		took, summaries, _ = timeProcess(b, dir, peers)
		piped = append(piped, took)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(len(builds)), "builds")
	b.ReportMetric(float64(strings.Count(summaries, "Summary: 0 resource")), "empty-or-failed")
	b.ReportMetric(median(cold), "cold-ms")
	b.ReportMetric(median(warm), "warm-ms")
	b.ReportMetric(median(piped), "piped-ms")
	b.ReportMetric(median(cold)/median(piped), "cold/piped")
	b.ReportMetric(median(warm)/median(cold), "warm/cold")
}

// kustomizeBuilds reads the folders from the headings of `klint render`.
func kustomizeBuilds(_ *testing.B, dir, rendered string) (commands []string) {
	for _, heading := range regexp.MustCompile(`(?m)^# ([\w./-]+)`).FindAllStringSubmatch(rendered, -1) {
		if _, err := os.Stat(filepath.Join(dir, heading[1], "kustomization.yaml")); err == nil {
			commands = append(commands, "kustomize build --load-restrictor LoadRestrictionsNone "+heading[1])
		}
	}
	slices.Sort(commands)
	return slices.Compact(commands)
}

// fluxBuilds gives flux each Kustomization as the cluster would have it, with the patches of the one that applies it.
func fluxBuilds(b *testing.B, dir, rendered string) (commands []string) {
	files := b.TempDir()
	for i, document := range strings.Split(rendered, "\n---\n") {
		var o struct {
			APIVersion string
			Metadata   struct{ Name, Namespace string }
			Spec       struct{ Path string }
		}
		if yaml.Unmarshal([]byte(document), &o) != nil || !strings.HasPrefix(o.APIVersion, "kustomize.toolkit.fluxcd.io/") {
			continue
		}
		if _, err := os.Stat(filepath.Join(dir, o.Spec.Path)); err != nil {
			continue
		}
		file := filepath.Join(files, fmt.Sprint(i, ".yaml"))
		if err := os.WriteFile(file, []byte(document), 0o600); err != nil {
			b.Fatal(err)
		}
		commands = append(commands, fmt.Sprintf(
			"flux build kustomization %q --namespace %q --path %q --kustomization-file %q --dry-run",
			o.Metadata.Name, o.Metadata.Namespace, o.Spec.Path, file,
		))
	}
	return commands
}
