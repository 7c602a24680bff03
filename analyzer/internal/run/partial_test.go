package run

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/testkit"
)

// shapes are objects that lean on each other. In each, X and Y stand for names and P for a port.
var shapes = []string{
	"{apiVersion: v1, kind: Service, metadata: {name: X, labels: {app: X}}, spec: {selector: {tier: Y-tier}, ports: [{name: pP, port: P, targetPort: pP}]}}",
	"{apiVersion: apps/v1, kind: Deployment, metadata: {name: X-server}, spec: {selector: {matchLabels: {app: X}}, template: {metadata: {labels: {app: X, tier: X-tier}}, " +
		"spec: {containers: [{name: a, image: a, ports: [{name: pP, containerPort: P}], env: [{name: A, valueFrom: {configMapKeyRef: {name: Y, key: pP}}}]}]}}}}",
	"{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: X}, spec: {ingressClassName: edge, defaultBackend: {service: {name: Y, port: {number: P}}}}}",
	"{apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: edge}, spec: {controller: ingress.k8s.aws/alb}}",
	"{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: X, namespace: edge}, spec: {rules: [{backendRefs: [{name: Y, namespace: default, port: P}]}]}}",
	"{apiVersion: gateway.networking.k8s.io/v1beta1, kind: ReferenceGrant, metadata: {name: routes, namespace: default}, " +
		"spec: {from: [{group: gateway.networking.k8s.io, kind: HTTPRoute, namespace: edge}], to: [{group: '', kind: Service}]}}",
	"{apiVersion: v1, kind: ConfigMap, metadata: {name: X}, data: {pP: a}}",
	"{apiVersion: example.com/v1, kind: Widget, metadata: {name: X}, spec: {size: P}}",
	"{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, spec: {group: example.com, scope: Namespaced, " +
		"names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: " +
		"{type: object, properties: {spec: {type: object, properties: {size: {type: integer, maximum: P}}}}}}}]}}",
}

// folders are plain manifests, kustomizations and a chart, at several distances from each other.
var folders = []string{"east/plain", "east/overlay", "west/plain", "west/overlay", "west/far/overlay", "chart/templates"}

// layout gives each file's object.
type layout map[string]string

func (l layout) add(t *rapid.T) {
	names := rapid.SampledFrom([]string{"orders", "billing"})
	shape, name := rapid.IntRange(0, len(shapes)-1).Draw(t, "shape"), names.Draw(t, "name")
	if !strings.Contains(shapes[shape], "X") {
		name = "one"
	}
	port := rapid.SampledFrom([]string{"80", "81"}).Draw(t, "port")
	text := strings.NewReplacer("X", name, "Y", names.Draw(t, "target"), "pP", "p"+port, ": P", ": "+port).Replace(shapes[shape])
	l[fmt.Sprintf("%s/%s-%d.yaml", rapid.SampledFrom(folders).Draw(t, "folder"), name, shape)] = text + "\n"
}

func (l layout) files() map[string]string {
	files := maps.Clone(l)
	files["chart/Chart.yaml"] = "apiVersion: v2\nname: chart\nversion: 1.0.0\n"
	for _, name := range slices.Sorted(maps.Keys(l)) {
		if folder, base := filepath.Split(name); strings.HasSuffix(folder, "overlay/") {
			list := folder + "kustomization.yaml"
			files[list] = "resources:\n" + strings.TrimPrefix(files[list], "resources:\n") + "- " + base + "\n"
		}
	}
	return files
}

func drawLayout(t *rapid.T) layout {
	objects := layout{}
	for range rapid.IntRange(4, 12).Draw(t, "objects") {
		objects.add(t)
	}
	return objects
}

func (l layout) drawFile(t *rapid.T) string {
	return rapid.SampledFrom(slices.Sorted(maps.Keys(l))).Draw(t, "file")
}

func (l layout) write(t *rapid.T, dir string) {
	for _, top := range []string{"east", "west", "chart"} {
		must(t, os.RemoveAll(filepath.Join(dir, top)))
	}
	for name, text := range l.files() {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
}

func stage(t *rapid.T, dir string, l layout) {
	l.write(t, dir)
	git(t, dir, "add", "--all")
}

func git(t *rapid.T, dir string, arguments ...string) {
	must(
		t,
		exec.Command("git", append([]string{"-C", dir, "-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "commit.gpgSign=false"}, arguments...)...).
			Run(),
	)
}

func must(t *rapid.T, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

// faultsIn lists the errors and warnings in the files whose names start so.
func faultsIn(ctx context.Context, t *rapid.T, prefix string, options Options) (faults []string) {
	result, err := Check(ctx, options)
	must(t, err)
	for _, found := range result.Findings {
		if found.Severity != "note" && strings.HasPrefix(found.File, prefix) {
			faults = append(faults, strings.Join([]string{found.File, found.Severity, found.Rule, found.Message}, " "))
		}
	}
	return faults
}

func stagedFaults(ctx context.Context, t *rapid.T, dir string, settings config.Settings) []string {
	return faultsIn(ctx, t, "", Options{Dir: dir, Change: Change{Staged: true}, Settings: settings})
}

func TestANamedFileGivesWhatAFullRunWould(t *testing.T) {
	testkit.FixSeed(t)
	scratch, ctx, broken := t.TempDir, t.Context(), 0
	rapid.Check(t, func(t *rapid.T) {
		dir, objects := scratch(), drawLayout(t)
		objects.write(t, dir)
		must(t, os.WriteFile(filepath.Join(dir, ".klint.yaml"), []byte("version: 1\n"), 0o600))
		named := objects.drawFile(t)
		want := faultsIn(ctx, t, named, Options{Dir: dir})
		if diff := cmp.Diff(want, faultsIn(ctx, t, named, Options{Dir: dir, Paths: []string{named}})); diff != "" {
			t.Fatalf("%s\nin %q", diff, slices.Sorted(maps.Keys(objects)))
		}
		broken += len(want)
	})
	if broken == 0 {
		t.Error("no named file had a fault")
	}
}

// Under --combine every unit is checked on both sides, which makes it the judge of the short cuts.
func TestAChangeGivesWhatACheckOfEveryUnitWould(t *testing.T) {
	testkit.NeedGit(t)
	testkit.FixSeed(t)
	policies, scratch, ctx := t.TempDir(), t.TempDir, t.Context()
	if err := os.WriteFile(
		filepath.Join(policies, "none.rego"),
		[]byte("package main\n\ndeny contains \"never\" if false\n"),
		0o600,
	); err != nil {
		t.Fatal(err)
	}
	broken := 0
	rapid.Check(t, func(t *rapid.T) {
		dir, objects := scratch(), drawLayout(t)
		git(t, dir, "init")
		stage(t, dir, objects)
		git(t, dir, "commit", "--message", "start")
		if rapid.Bool().Draw(t, "removes") {
			delete(objects, objects.drawFile(t))
		} else {
			objects.add(t)
		}
		stage(t, dir, objects)
		complete := rapid.IntRange(0, 4).Draw(t, "complete") == 4
		want := stagedFaults(ctx, t, dir, config.Settings{Complete: complete, Combine: true, Policies: []string{policies}})
		if diff := cmp.Diff(want, stagedFaults(ctx, t, dir, config.Settings{Complete: complete})); diff != "" {
			t.Fatalf("%s\nin %q", diff, slices.Sorted(maps.Keys(objects)))
		}
		broken += len(want)
	})
	if broken == 0 {
		t.Error("no change broke anything")
	}
}
