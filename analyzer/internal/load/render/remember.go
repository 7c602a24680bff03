package render

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
)

// Remember runs equal jobs once. Their callers share the result, so none may change it.
func Remember(render Renderer) Renderer {
	var results sync.Map
	return func(ctx context.Context, job *Job) Result {
		once, _ := results.LoadOrStore(job.digest(), sync.OnceValue(func() Result { return render(ctx, job) }))
		return once.(func() Result)()
	}
}

func (j *Job) digest() [sha256.Size]byte {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %#v", j.Dir, j.Release)
	for _, name := range slices.Sorted(maps.Keys(j.Files)) {
		fmt.Fprintf(hash, "%q %d ", name, len(j.Files[name]))
		_, _ = io.WriteString(hash, j.Files[name])
	}
	return [sha256.Size]byte(hash.Sum(nil))
}
