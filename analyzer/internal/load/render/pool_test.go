package render

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"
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
			if failure := pool.Render(t.Context(), chartJob(test.template)).Failure; failure == nil || failure.Cause != Aborted || !strings.Contains(failure.Message, test.want) {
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
	worker, err := startChild()
	if err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(time.Minute, worker.kill).Stop()
	if err := worker.encoder.Encode(request{chartJob(endless), 1 << 30}); err != nil {
		t.Fatal(err)
	}
	if err := worker.input.Close(); err != nil {
		t.Fatal(err)
	}
	if err := worker.command.Wait(); err != nil {
		t.Errorf("the child had to be stopped: %v", err)
	}
}
