package analyzer_test

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"
)

var vendored = flag.String("vendored", "", "a Flux repository whose .klint.yaml gives its OCI charts as paths under sources")

// fluxObject is what the benchmark reads of a HelmRelease or an OCIRepository.
type fluxObject struct {
	Kind     string
	Metadata struct{ Name, Namespace string }
	Spec     struct {
		URL      string
		ChartRef struct{ Name string }
		Values   json.RawMessage
	}
}

// BenchmarkProcessRemoteCharts times a check that renders a repository's remote charts beside `helm template` over
// the same releases, one after another. Its changes are made in a clone.
func BenchmarkProcessRemoteCharts(b *testing.B) {
	if _, err := exec.LookPath("helm"); err != nil || *vendored == "" {
		b.Skip("needs helm and -vendored")
	}
	dir := b.TempDir()
	git(b, dir, "clone", "--quiet", *vendored, ".")
	var total time.Duration
	rendered := 0
	commands := helmCommands(b, dir)
	for _, command := range commands {
		took, _, process := timeProcess(b, dir, command)
		total += took
		if process.Success() {
			rendered++
		}
	}
	timeChanges(b, dir, tagEdits(b, dir))
	b.ReportMetric(float64(total.Milliseconds()), "helm-ms")
	b.ReportMetric(float64(len(commands)), "releases")
	b.ReportMetric(float64(rendered), "rendered-by-helm")
}

func helmCommands(b *testing.B, dir string) (commands [][]string) {
	var settings struct{ Sources []struct{ URL, Path string } }
	text, err := os.ReadFile(filepath.Join(dir, ".klint.yaml"))
	if err := errors.Join(err, yaml.Unmarshal(text, &settings)); err != nil {
		b.Fatal(err)
	}
	folders := map[string]string{}
	for _, entry := range settings.Sources {
		folders[entry.URL] = entry.Path
	}
	_, output, _ := timeProcess(b, dir, []string{builtKlint(b), "render"})
	charts := map[string]string{}
	var releases []fluxObject
	for document := range strings.SplitSeq(output, "\n---\n") {
		var o fluxObject
		if yaml.Unmarshal([]byte(document), &o) != nil {
			// Another kind may give these fields other types.
			continue
		}
		switch o.Kind {
		case "OCIRepository":
			charts[o.Metadata.Name] = folders[o.Spec.URL]
		case "HelmRelease":
			releases = append(releases, o)
		}
	}
	for _, release := range releases {
		if chart := charts[release.Spec.ChartRef.Name]; chart != "" {
			folder := b.TempDir()
			writeFiles(b, folder, map[string]string{"values.json": string(release.Spec.Values)})
			commands = append(commands, []string{
				"helm", "template", release.Metadata.Name, "./" + chart, "--values", filepath.Join(folder, "values.json"),
				"--include-crds", "--skip-schema-validation",
			})
		}
	}
	return commands
}
