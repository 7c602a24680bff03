package render

import (
	"bytes"
	"context"
	"encoding/gob"

	"github.com/klint-dev/klint/analyzer/internal/digest"
	"github.com/klint-dev/klint/analyzer/internal/lazy"
)

// Store keeps results by the digest of all that they were computed from.
type Store interface {
	Get(key digest.Sum) (content []byte, found bool)
	Put(key digest.Sum, content []byte)
}

// Cached takes the result of a job from the store if an earlier run had an equal one. A job holds all that it reads.
func Cached(render Renderer, store Store) Renderer {
	return func(ctx context.Context, job *Job) (result Result) {
		key := digest.Of(job)
		if stored, found := store.Get(key); found && gob.NewDecoder(bytes.NewReader(stored)).Decode(&result) == nil {
			return result
		}
		result = render(ctx, job)
		// A limit of time or memory depends on the machine, and may not be reached again.
		aborted := ctx.Err() != nil || result.Failure != nil && result.Failure.Cause == Aborted
		var encoded bytes.Buffer
		if !aborted && gob.NewEncoder(&encoded).Encode(result) == nil {
			store.Put(key, encoded.Bytes())
		}
		return result
	}
}

// Remember runs equal jobs once. Their callers share the result, so none may change it.
func Remember(render Renderer) Renderer {
	var results lazy.Map[digest.Sum, Result]
	return func(ctx context.Context, job *Job) Result {
		return results.Get(digest.Of(job), func() Result { return render(ctx, job) })
	}
}
