package render

import (
	"context"
	"encoding/gob"
	"errors"
	"net/http"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/klint-dev/klint/analyzer/internal/load/render/child"
	"github.com/klint-dev/klint/analyzer/internal/source"
)

// exitOutOfMemory is the status of a child that passed its limit.
const exitOutOfMemory = 86

// request is what a pool sends to a child.
type request struct {
	Job    *Job
	Memory int64
}

// IsWorker reports whether a pool started this process.
func IsWorker() bool { return os.Getenv(child.Variable) != "" }

// Serve runs the jobs that arrive on standard input. It ends the process as soon as that input
// closes, even in the middle of a job, so that a child never outlives its parent.
func Serve() {
	// No address is left in a job. Should one slip through, Kustomize would fetch it with this transport.
	http.DefaultTransport = offline{}
	openAPI.outlined = true
	requests := make(chan request)
	go func() {
		decoder := gob.NewDecoder(os.Stdin)
		for {
			var next request
			if decoder.Decode(&next) != nil {
				os.Exit(0)
			}
			requests <- next
		}
	}()
	encoder := gob.NewEncoder(os.Stdout)
	if child.Role(os.Getenv(child.Variable)) == child.ForOverlays {
		rehearse()
	}
	for next := range requests {
		if encoder.Encode(runWithin(next)) != nil {
			os.Exit(1)
		}
	}
}

// rehearse has Kustomize set itself up, while the parent still looks for what to build.
func rehearse() {
	const pod = "{apiVersion: v1, kind: Pod, metadata: {name: a}}"
	buildKustomization(&Job{Dir: ".", Files: map[string]string{
		"kustomization.yaml": "{resources: [pod.yaml], namespace: a, patches: [{path: pod.yaml}]}", "pod.yaml": pod,
	}})
}

func runWithin(next request) Result {
	// The collector works harder near the limit, so that garbage alone does not pass it.
	debug.SetMemoryLimit(next.Memory * 3 / 4)
	ctx, done := context.WithCancel(context.Background())
	defer done()
	go watchMemory(ctx, uint64(next.Memory))

	result := InProcess(ctx, next.Job)
	size := 0
	for _, output := range result.Outputs {
		size += len(output.Text)
	}
	if size > source.MaxManifestBytes {
		return aborted("renders to more than " + source.Size(source.MaxManifestBytes))
	}
	return result
}

// watchMemory asks Go's runtime, which works alike on every system, where a limit on address space does not.
func watchMemory(ctx context.Context, limit uint64) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(20 * time.Millisecond):
			if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > limit {
				os.Exit(exitOutOfMemory)
			}
		}
	}
}

type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) {
	return nil, errors.New("klint opens no network connection")
}
