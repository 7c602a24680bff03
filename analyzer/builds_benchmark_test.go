package analyzer_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// writeBuilds gives each of 50 teams three overlays of one base, and a chart. It returns the commands that render them.
func writeBuilds(b *testing.B, dir string, appsInBuild int) (renders [][]string) {
	for i := range 50 {
		team := fmt.Sprint("team-", i)
		files := map[string]string{
			"charts/" + team + "/Chart.yaml":  "apiVersion: v2\nname: " + team + "\nversion: 1.0.0\n",
			"charts/" + team + "/values.yaml": "replicas: 3\n",
		}
		base := "resources:\n"
		for j := range appsInBuild {
			app := fmt.Sprintf("%s-app-%d", team, j)
			named := func(name, namespace string) string {
				return strings.NewReplacer("APP", name, "SELECTED", name, "BACKEND", name, "NAMESPACE", namespace).
					Replace(workloadAndService + restOfApp)
			}
			base = fmt.Sprintf("%s  - %s.yaml\n", base, app)
			files["overlays/"+team+"/base/"+app+".yaml"] = named(app, team)
			files["charts/"+team+"/templates/"+app+".yaml"] = strings.Replace(
				named("{{ .Release.Name }}-"+app, "{{ .Release.Namespace }}"), "replicas: 3", "replicas: {{ .Values.replicas }}", 1)
		}
		files["overlays/"+team+"/base/kustomization.yaml"] = base
		for _, stage := range []string{"dev", "test", "prod"} {
			overlay := "overlays/" + team + "/" + stage
			files[overlay+"/kustomization.yaml"] = "resources: [../base]\nnamespace: " + team + "-" + stage + "\npatches: [{path: size.yaml}]\n"
			files[overlay+"/size.yaml"] = sizePatch(team, 2)
			renders = append(renders, []string{"kustomize", "build", overlay})
		}
		renders = append(renders, []string{"helm", "template", "charts/" + team})
		writeFiles(b, dir, files)
	}
	return renders
}

func sizePatch(team string, replicas int) string {
	return fmt.Sprintf(
		"apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: %s-app-0, namespace: %[1]s}\nspec: {replicas: %d}\n",
		team, replicas,
	)
}

// sizeEdit changes an overlay's patch for every second team, and a chart's values for the others.
func sizeEdit(team, replicas int) edit {
	name := fmt.Sprint("team-", team)
	if team%2 == 0 {
		return edit{"overlays/" + name + "/prod/size.yaml", sizePatch(name, replicas)}
	}
	return edit{"charts/" + name + "/values.yaml", fmt.Sprintf("replicas: %d\n", replicas)}
}

// BenchmarkProcess200Builds times full runs and changes. Where kustomize and helm are on PATH, it also times them
// over the same builds, one after another.
func BenchmarkProcess200Builds(b *testing.B) {
	for _, appsInBuild := range []int{1, 3, 5, 10} {
		b.Run(fmt.Sprint(appsInBuild*objectsPerApp, "-objects-each"), func(b *testing.B) {
			dir := b.TempDir()
			renders := writeBuilds(b, dir, appsInBuild)
			git(b, dir, "init")
			git(b, dir, "add", ".")
			git(b, dir, "commit", "--no-gpg-sign", "--message", "start")
			var edits []edit
			for team := range editsPerRepository {
				edits = append(edits, sizeEdit(team, 5))
			}
			timeChanges(b, dir, edits)
			timeRenders(b, dir, renders)
		})
	}
}

func timeRenders(b *testing.B, dir string, renders [][]string) {
	var total time.Duration
	for _, command := range renders {
		if _, err := exec.LookPath(command[0]); err != nil {
			return
		}
		took, _, process := timeProcess(b, dir, command)
		if total += took; !process.Success() {
			b.Fatalf("%q failed", command)
		}
	}
	b.ReportMetric(float64(total.Milliseconds()), "kustomize+helm-ms")
}
