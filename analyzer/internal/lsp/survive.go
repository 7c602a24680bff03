package lsp

import (
	"errors"
	"fmt"
	"runtime"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/klint-dev/klint/analyzer/internal/parallel"
)

var errCrashed = errors.New(
	"klint has hit a bug of its own, and tries again after the next edit; please report it with the server's log")

// survive turns a panic into errCrashed, and puts its stack into the editor's log.
func (s *server) survive(work func() error) (err error) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		err = errCrashed
		crash := parallel.Recovered(cause)
		// The text of any other cause may quote a secret.
		what := fmt.Sprintf("%T", crash.Cause)
		if ofRuntime, is := crash.Cause.(runtime.Error); is {
			what = ofRuntime.Error()
		}
		_ = s.rpc.Notify(s.lifetime, protocol.ServerWindowLogMessage, protocol.LogMessageParams{
			Type: protocol.MessageTypeError, Message: fmt.Sprintf("panic: %s\n\n%s", what, crash.Stack),
		})
	}()
	return work()
}
