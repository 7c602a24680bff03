package load_test

import (
	"archive/tar"
	"compress/gzip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/load"
	"github.com/klint-dev/klint/analyzer/internal/remote"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func filesOf(texts map[string]string) fstest.MapFS {
	files := fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text), Mode: 0o600}
	}
	return files
}

// keep puts files into the store as a fetch would: packed for a chart, and else as a folder.
func keep(t *testing.T, store *remote.Store, from remote.Source, texts map[string]string) {
	t.Helper()
	folder, err := store.Stage()
	must(t, err)
	staged := filepath.Join(folder, "copy")
	if from.Kind == remote.Chart {
		file, err := os.Create(staged)
		must(t, err)
		zipped := gzip.NewWriter(file)
		packed := tar.NewWriter(zipped)
		must(t, packed.AddFS(filesOf(texts)))
		must(t, packed.Close())
		must(t, zipped.Close())
		must(t, file.Close())
	} else {
		must(t, os.CopyFS(staged, filesOf(texts)))
	}
	must(t, store.Keep(from, remote.Copy{Path: staged, Digest: from.URL}))
}

func read(t *testing.T, store *remote.Store, texts map[string]string) *load.Input {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.CopyFS(root, filesOf(texts)))
	input, err := load.Read(t.Context(), load.Request{
		Tree: tree.NewDisk(root, "."), Roots: []string{"."}, Paths: []string{"."},
		Settings: &config.Settings{}, Host: load.Host{Fetched: store},
	})
	must(t, err)
	return input
}

func objectNames(input *load.Input) (names []string) {
	for _, unit := range input.Units {
		for _, o := range unit.Objects {
			names = append(names, o.Name)
		}
	}
	slices.Sort(names)
	return names
}

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

func TestSourcesAreNamedAsTheirToolsReadThem(t *testing.T) {
	input := read(t, nil, map[string]string{
		"app/kustomization.yaml": `resources:
  - https://git.example/org/_git/azure/deploy?version=v2
  - ssh://git@git.example/group/team/deep//deploy?ref=main
  - https://github.com/acme/tool/releases/download/v1/install.yaml
  - https://git.example/${OWNER}/open//deploy
`,
		"shop/Chart.yaml": "{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [" +
			"{name: locked, version: ^1.0.0, repository: 'https://charts.example'}, " +
			"{name: stale, version: ^2.0.0, repository: 'https://charts.example'}]}",
		"shop/Chart.lock": "{dependencies: [{name: locked, version: 1.2.3, repository: 'https://charts.example'}, " +
			"{name: stale, version: 1.2.3, repository: 'https://charts.example'}]}",
		"flux.yaml": `apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: web}
spec: {url: "oci://registry.example/web", ref: {tag: old, semver: 1.x, semverFilter: rc}}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web}
spec: {chartRef: {kind: OCIRepository, name: web}}
`,
	})
	want := []remote.Source{
		{Kind: remote.Chart, URL: "https://charts.example/locked", Version: "1.2.3"},
		{Kind: remote.Chart, URL: "https://charts.example/stale", Version: "^2.0.0"},
		{Kind: remote.Git, URL: "https://git.example/org/_git/azure", Version: "v2"},
		{Kind: remote.File, URL: "https://github.com/acme/tool/releases/download/v1/install.yaml"},
		{Kind: remote.Artifact, URL: "oci://registry.example/web", Version: "1.x", IsRange: true, Filter: "rc"},
		{Kind: remote.Git, URL: "ssh://git@git.example/group/team/deep", Version: "main"},
	}
	if !slices.Equal(input.Remote, want) {
		t.Errorf("got %v, want %v", input.Remote, want)
	}
}

func TestFetchedCopiesCannotReadTheRepository(t *testing.T) {
	store := remote.Open(t.TempDir())
	keep(t, store, remote.Source{Kind: remote.Git, URL: "https://git.example/acme/bases", Version: "v1"}, map[string]string{
		"base/kustomization.yaml": "resources: [own.yaml, ../../private/notes.txt]\n" +
			"helmCharts: [{name: web, repo: 'https://charts.example', version: 1.0.0}]",
		"base/own.yaml": configMap("of-base"),
	})
	keep(t, store, remote.Source{Kind: remote.Chart, URL: "https://charts.example/web", Version: "1.0.0"}, map[string]string{
		"web/Chart.yaml": "{apiVersion: v2, name: web, version: 1.0.0, " +
			"dependencies: [{name: inner, version: 1.0.0, repository: 'file://../private/inner'}]}",
		"web/templates/map.yaml": configMap("of-chart"),
	})
	input := read(t, store, map[string]string{
		"app/kustomization.yaml":           "resources:\n  - https://git.example/acme/bases//base?ref=v1\n",
		"private/notes.txt":                configMap("private"),
		"private/inner/Chart.yaml":         "{apiVersion: v2, name: inner, version: 1.0.0}",
		"private/inner/templates/map.yaml": configMap("in-{{ .Chart.IsRoot }}"),
	})
	if got, want := objectNames(input), []string{"in-true", "of-base", "of-chart"}; !slices.Equal(got, want) {
		t.Errorf("got the objects %v, want %v", got, want)
	}
	var namedAt []string
	for _, unit := range input.Units {
		for _, fetched := range unit.Fetched {
			namedAt = append(namedAt, fetched.NamedAt.String())
		}
	}
	isElsewhere := func(at string) bool { return !strings.HasPrefix(at, "app/kustomization.yaml:2") }
	if len(namedAt) != 2 || slices.ContainsFunc(namedAt, isElsewhere) {
		t.Errorf("the sources are named at %v, want both at the user's line", namedAt)
	}
}
