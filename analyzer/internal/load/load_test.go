package load

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/klint-dev/klint/analyzer/internal/config"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

const workload = `apiVersion: apps/v1
kind: Deployment
metadata: {name: NAME}
spec:
  selector: {matchLabels: {app: NAME}}
  template:
    metadata: {labels: {app: NAME}}
    spec: {containers: [{name: main, image: example.com/NAME}]}
`

// repository has four builds for each app: three overlays of one base, and a chart.
func repository(t *testing.T, apps int) Request {
	files := map[string]string{
		"apps/NAME/base/kustomization.yaml": "resources: [app.yaml]\n",
		"apps/NAME/base/app.yaml":           workload,
		"charts/NAME/Chart.yaml":            "apiVersion: v2\nname: NAME\nversion: 1.0.0\n",
		"charts/NAME/templates/app.yaml":    strings.ReplaceAll(workload, "NAME", "{{ .Release.Name }}"),
	}
	for _, stage := range []string{"dev", "test", "prod"} {
		files["apps/NAME/"+stage+"/kustomization.yaml"] = "resources: [../base]\nnamespace: " + stage + "\npatches: [{path: size.yaml}]\n"
		files["apps/NAME/"+stage+"/size.yaml"] = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: NAME}\nspec: {replicas: 2}\n"
	}
	all := map[string]string{}
	for i := range apps {
		named := strings.NewReplacer("NAME", fmt.Sprint("app", i))
		for name, text := range files {
			all[named.Replace(name)] = named.Replace(text)
		}
	}
	return write(t, all)
}

func write(t *testing.T, files map[string]string) Request {
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		name = filepath.Join(base, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return Request{Tree: tree.NewDisk(base, "."), Roots: []string{"."}, Paths: []string{"."}, Settings: &config.Settings{}}
}

func TestOnlyWhatAPathOrAChangeReachesIsRendered(t *testing.T) {
	for name, test := range map[string]struct {
		path  string
		focus []string
		want  int64
	}{
		"everything":       {".", nil, 12},
		"a patch":          {"apps/app1/dev/size.yaml", nil, 1},
		"a base":           {"apps/app1/base", nil, 3},
		"a template":       {"charts/app1/templates/app.yaml", nil, 1},
		"a changed patch":  {".", []string{"apps/app1/dev/size.yaml"}, 1},
		"a changed chart":  {".", []string{"charts/app1/Chart.yaml"}, 1},
		"a changed README": {".", []string{"README.md"}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			var rendered atomic.Int64
			request := repository(t, 3)
			request.Paths = []string{test.path}
			request.Host.Render = func(ctx context.Context, job *render.Job) render.Result {
				rendered.Add(1)
				return render.InProcess(ctx, job)
			}
			read := Read
			if test.focus != nil {
				read = func(ctx context.Context, request Request) (*Input, error) {
					sides, err := ReadSides(ctx, request, request, test.focus)
					return sides.After, err
				}
			}
			input, err := read(t.Context(), request)
			if err != nil {
				t.Fatal(err)
			}
			if rendered.Load() != test.want || int64(len(input.Checked)) != test.want {
				t.Errorf("rendered %d builds and checked %d, want %d", rendered.Load(), len(input.Checked), test.want)
			}
			for _, unit := range input.Checked {
				if len(unit.Objects) != 1 || len(unit.Faults) > 0 {
					t.Errorf("%s has %d objects and the faults %v", unit.Name, len(unit.Objects), unit.Faults)
				}
			}
		})
	}
}

func TestOneOfManyBuildsWithTheSameCRDIsRendered(t *testing.T) {
	for _, kind := range []string{"Widget", "Widgte"} {
		files := map[string]string{
			"app/widget.yaml":         "{apiVersion: example.com/v1, kind: " + kind + ", metadata: {name: a}}",
			"base/kustomization.yaml": "resources: [crd.yaml]",
			"base/crd.yaml": "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, " +
				"spec: {group: example.com, names: {kind: Widget, plural: widgets}, versions: [{name: v1, schema: {openAPIV3Schema: {type: object}}}]}}",
		}
		for i := range 5 {
			files[fmt.Sprintf("overlay%d/kustomization.yaml", i)] = "resources: [../base]"
		}
		request := write(t, files)
		request.Paths = []string{"app/widget.yaml"}
		input, err := Read(t.Context(), request)
		for more := true; more && err == nil; {
			more, err = input.More(t.Context(), nil)
		}
		if err != nil || len(input.Units) != 2 {
			t.Errorf("%s: got %d units and the error %v, want the named one and one lender", kind, len(input.Units), err)
		}
	}
}

func TestMayBeName(t *testing.T) {
	for text, want := range map[string]bool{
		"name: web":                       true,
		`{"name" : "web"}`:                true,
		"app: &app web\nname: *app":       true,
		"name:\n  web":                    true,
		"className: web\nname: 'web'":     true,
		"className: web\nimage: web:1":    false,
		`{"app": "web", "name": "other"}`: false,
	} {
		if got := mayBeName(text, "web"); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
