package render

import (
	"context"
	"fmt"
	"maps"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/klint-dev/klint/analyzer/internal/load/render/child"
)

func TestMain(m *testing.M) {
	if IsWorker() {
		Serve()
	}
	os.Exit(m.Run())
}

const endless = `{{ range 1000000 }}{{ range 1000000 }}{{ end }}{{ end }}`

func chartJob(template string) *Job {
	return &Job{
		Files:   map[string]string{"Chart.yaml": "apiVersion: v2\nname: test\nversion: 1.0.0\n", "templates/test.yaml": template},
		Release: &Release{Name: "test", Namespace: "default", KubeVersion: "v1.30.0"},
	}
}

func TestPoolStopsARenderAtItsLimitAndGoesOn(t *testing.T) {
	for name, test := range map[string]struct {
		template, want string
		timeout        time.Duration
	}{
		"time":   {endless, "takes more than 0.3 s", 300 * time.Millisecond},
		"memory": {`{{ $text := "x" }}{{ range 29 }}{{ $text = print $text $text }}{{ end }}` + endless, "needs more than 200 MiB", time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			pool := NewPool()
			defer pool.Close()
			pool.timeout, pool.memory = test.timeout, 200<<20
			if failure := pool.Render(t.Context(), chartJob(test.template)).Failure; failure == nil || failure.Cause != Aborted ||
				!strings.Contains(failure.Message, test.want) {
				t.Fatalf("got %+v, want %q", failure, test.want)
			}
			pool.timeout = time.Minute
			if result := pool.Render(t.Context(), chartJob("a: {{ add 1 1 }}")); len(result.Outputs) != 1 || result.Outputs[0].Text != "a: 2" {
				t.Errorf("the next render gave %+v", result)
			}
		})
	}
}

func TestPoolStopsARenderWithItsContext(t *testing.T) {
	pool := NewPool()
	defer pool.Close()
	ctx, cancel := context.WithCancel(t.Context())
	time.AfterFunc(100*time.Millisecond, cancel)
	if failure := pool.Render(ctx, chartJob(endless)).Failure; failure == nil || len(pool.idle) > 0 {
		t.Errorf("got %+v with %d children left", failure, len(pool.idle))
	}
}

// A parent that is interrupted or killed runs no cleanup: its end of the pipe just closes.
func TestChildEndsWithItsParentInTheMiddleOfAJob(t *testing.T) {
	taken, err := startWorker()
	if err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(time.Minute, taken.Kill).Stop()
	if err := taken.encoder.Encode(request{chartJob(endless), 1 << 30}); err != nil {
		t.Fatal(err)
	}
	if err := taken.Input.Close(); err != nil {
		t.Fatal(err)
	}
	if err := taken.Command.Wait(); err != nil {
		t.Errorf("the child had to be stopped: %v", err)
	}
}

// After --help or a bad flag, no pool takes the child that was started ahead.
func TestAPrestartedChildThatNobodyTookIsStopped(t *testing.T) {
	prestarted, err := child.Start(child.ForOverlays)
	if err != nil {
		t.Fatal(err)
	}
	child.Prestarted.Store(prestarted)
	child.StopPrestarted()
	if prestarted.Command.ProcessState == nil || child.Prestarted.Load() != nil {
		t.Error("the child is still there")
	}
	child.StopPrestarted()
}

func TestABuildsOwnSchemaReplacesTheLoadedOne(t *testing.T) {
	const pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: %s}]}\n"
	job := &Job{Dir: ".", Files: map[string]string{
		"kustomization.yaml": "resources: [pod.yaml]\npatches: [{path: patch.yaml}]\nopenapi: {path: schema.json}\n",
		"pod.yaml":           fmt.Sprintf(pod, "first"),
		"patch.yaml":         fmt.Sprintf(pod, "second"),
		"schema.json":        `{"definitions": {}}`,
	}}
	openapi.ResetOpenAPI()
	fresh := InProcess(t.Context(), job)
	pool := NewPool()
	defer pool.Close()
	plain := &Job{Dir: ".", Files: maps.Clone(job.Files)}
	plain.Files["kustomization.yaml"] = "resources: [pod.yaml]\npatches: [{path: patch.yaml}]\n"
	merged := InProcess(t.Context(), plain)
	for i, job := range []*Job{plain, job, plain} {
		got, want := pool.Render(t.Context(), job), []Result{merged, fresh, merged}[i]
		if len(got.Outputs) != 1 || !reflect.DeepEqual(got, want) || reflect.DeepEqual(merged, fresh) {
			t.Errorf("job %d gave %+v, and in a fresh process %+v", i, got, want)
		}
	}
}

func TestAJobDoesNotWaitForEverOnABusyChild(t *testing.T) {
	pool := NewPool()
	defer pool.Close()
	pool.Warm()
	busy := <-pool.idle
	defer busy.Stop()
	if result := pool.Render(t.Context(), chartJob("a: 1")); len(result.Outputs) != 1 {
		t.Errorf("got %+v", result)
	}
}
