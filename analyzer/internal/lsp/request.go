package lsp

import (
	"context"
	"encoding/json"

	"github.com/creachadair/jrpc2"

	"github.com/klint-dev/klint/analyzer/internal/discover"
)

// view is a file with the result that covers it.
type view struct {
	*root
	open snapshot
	path string
	*texts
}

// errCancelled has the protocol's code RequestCancelled.
var errCancelled = &jrpc2.Error{Code: -32800, Message: "the request was cancelled"}

type cancelParams struct {
	// ID is a number or a string.
	ID json.RawMessage `json:"id"`
}

func (s *server) cancel(_ context.Context, params cancelParams) error {
	s.rpc.CancelRequest(string(params.ID))
	return nil
}

// answer works out a request's result from the newest check. It gives none for a file that has no check.
// A cancelled request is answered at once, and the check that it waited for goes on for the diagnostics.
func answer[Result any](ctx context.Context, s *server, uri string, compute func(view) Result) (Result, error) {
	var none, result Result
	given, isFile := pathOf(uri)
	if !isFile {
		return none, nil
	}
	done := make(chan error, 1)
	go func() {
		done <- s.survive(func() error {
			return s.look(ctx, discover.RealPath(given), func(v view) { result = compute(v) })
		})
	}()
	select {
	case <-ctx.Done():
		return none, errCancelled
	case err := <-done:
		return result, err
	}
}

func (s *server) look(ctx context.Context, path string, use func(view)) error {
	s.working.Lock()
	defer s.working.Unlock()
	if ctx.Err() != nil {
		return errCancelled
	}
	open := s.refresh()
	if r := s.rootFor(path); r != nil && r.result != nil {
		use(view{r, open, path, newTexts(r.result)})
	}
	return nil
}
