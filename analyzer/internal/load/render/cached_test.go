package render

import (
	"context"
	"testing"
)

func TestRememberRunsOnlyEqualJobsOnce(t *testing.T) {
	runs := 0
	render := Remember(func(context.Context, *Job) Result { runs++; return Result{} })
	edits := []func(*Job){
		func(*Job) {},
		func(j *Job) { j.Dir = "other" },
		func(j *Job) { j.Files["templates/test.yaml"] = "a: 2" },
		func(j *Job) { j.Files["empty"] = "" },
		func(j *Job) { j.Release.Values = []string{"a: 1"} },
		func(j *Job) { j.Release.Parameters = []Parameter{{Assignment: "a=1"}} },
		func(j *Job) { j.Release = nil },
	}
	for range 2 {
		for _, edit := range edits {
			job := chartJob("a: 1")
			edit(job)
			render(t.Context(), job)
		}
	}
	if runs != len(edits) {
		t.Errorf("%d jobs took %d runs", len(edits), runs)
	}
}
