package analyzer_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer"
	"github.com/klint-dev/klint/analyzer/internal/testkit"
)

// plantable is an object with a place for a value, and a right and some wrong ones for it.
type plantable struct {
	text, right string
	wrong       []string
}

const plantablePod = "apiVersion: v1\nkind: Pod\nmetadata: {name: NAME}\nspec:\n  containers:\n    - name: main\n      image: $IMAGE\n"

var plantables = []plantable{
	{
		"apiVersion: v1\nkind: Service\nmetadata: {name: NAME}\nspec: {ports: [{port: VALUE}]}\n",
		"80",
		[]string{"99999", "eighty", "'port $PORT'"},
	},
	{"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: NAME}\ndata: {VALUE: echo $HOME}\n", "run.sh", []string{"bin/run.sh", "two words"}},
	{"VALUE: v1\nkind: ServiceAccount\nmetadata: {name: NAME}\n", "apiVersion", []string{"apiversion", "ApiVersion", "api_version"}},
	{plantablePod + "      args: VALUE\n", "[run]", []string{"run --user $USER", "{a: b}"}},
	{plantablePod + "      resources: {limits: {memory: VALUE}}\n", "1Gi", []string{"1GB", "'${SIZE}GB'"}},
	{plantablePod + "      imagePullPolicy: VALUE\n", "Always", []string{"always", "true"}},
}

const absentDependency = "dependencies: [{name: cache, version: 1.0.0, repository: 'https://charts.example.com'}]\n"

// homes say how a folder holds a file. Each returns the file's path and adds the folder's other files.
var homes = []func(files map[string]string, dir, base string) string{
	func(_ map[string]string, dir, base string) string { return path.Join(dir, base) },
	inOverlay("resources: [FILE]\n"),
	inOverlay("#@platform\nresources: []\n# - FILE\n"),
	inOverlay("resources: []\n"),
	inOverlay("resources: [https://example.com/base.yaml, FILE]\n" +
		"patches: [{patch: '{apiVersion: v1, kind: Service, metadata: {name: remote}}'}]\n"),
	inChart("templates", "", ""),
	inChart("templates", absentDependency, ""),
	inChart("templates", absentDependency, `# {{ include "cache.name" . }}`),
	inChart("templates", "", `# {{ required "give a tenant" .Values.tenant }}`),
	inChart("k8s", "", ""),
	inChart("tests", "", ""),
}

func inOverlay(kustomization string) func(map[string]string, string, string) string {
	return func(files map[string]string, dir, base string) string {
		files[path.Join(dir, "kustomization.yaml")] = strings.ReplaceAll(kustomization, "FILE", base)
		return path.Join(dir, base)
	}
}

func inChart(folder, dependencies, otherTemplate string) func(map[string]string, string, string) string {
	return func(files map[string]string, dir, base string) string {
		files[path.Join(dir, "Chart.yaml")] = "apiVersion: v2\nname: chart\nversion: 1.0.0\n" + dependencies
		files[path.Join(dir, "templates", "other.yaml")] = otherTemplate
		return path.Join(dir, folder, base)
	}
}

func TestAWrongValueIsReportedOrItsFileIsListedAsNotChecked(t *testing.T) {
	testkit.FixSeed(t)
	scratch, reported, listed := t.TempDir, 0, 0
	folders := rapid.SampledFrom([]string{"apps", "patches", "patch-manager", "examples", "vendor", "testdata", "with space"})
	bases := rapid.SampledFrom([]string{"app.yaml", "patch.yml", "os-patch-job.yaml", "values-job.yaml", "ÜBER.YAML", "config.yaml"})
	comments := rapid.SampledFrom([]string{"", "#@payments\n", "#@ ask first\n", "---\n", "\uFEFF"})
	rapid.Check(t, func(t *rapid.T) {
		files := map[string]string{"sound.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: sound}}"}
		count := rapid.IntRange(1, 3).Draw(t, "objects")
		faulty := rapid.IntRange(0, count-1).Draw(t, "faulty")
		var planted string
		for i := range count {
			object := rapid.SampledFrom(plantables).Draw(t, "object")
			home := homes[rapid.IntRange(0, len(homes)-1).Draw(t, "home")]
			name := home(files, fmt.Sprintf("team-%d/%s", i, folders.Draw(t, "folder")), bases.Draw(t, "base"))
			given := object.right
			if i == faulty {
				planted, given = name, rapid.SampledFrom(object.wrong).Draw(t, "wrong")
			}
			files[name] = comments.Draw(t, "comment") + strings.NewReplacer("NAME", fmt.Sprint("app-", i), "VALUE", given).Replace(object.text)
		}
		dir := scratch()
		writeFiles(t, dir, files)
		report := check(t, analyzer.Options{Dir: dir})
		for _, found := range report.Findings {
			if found.Severity != "note" && found.File != planted {
				t.Fatalf("%s is a false alarm in %q", describe(found), files)
			}
		}
		switch {
		case report.Summary.Errors > 0:
			reported++
		case slices.ContainsFunc(report.Summary.Skipped, func(skip analyzer.Skip) bool { return strings.HasPrefix(planted+"/", skip.File+"/") }):
			listed++
		default:
			t.Fatalf("nothing is said of %s in %q", planted, files)
		}
	})
	if reported < listed {
		t.Errorf("%d faults were reported and %d only listed as not checked", reported, listed)
	}
}
