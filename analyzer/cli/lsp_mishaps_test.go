package cli_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/creachadair/jrpc2/channel"

	"github.com/klint-dev/klint/analyzer/internal/load"
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/lsp"
	"github.com/klint-dev/klint/analyzer/internal/run"
	"github.com/klint-dev/klint/analyzer/internal/testkit"
)

// serveChart runs the server in this process, on a chart whose renderer first calls a function of the test.
func serveChart(t *testing.T, beforeRender func(context.Context)) (*scratch, io.WriteCloser, io.Reader) {
	s := newShop(t)
	s.writeChart()
	renderer := func(ctx context.Context, job *render.Job) render.Result {
		beforeRender(ctx)
		return render.InProcess(ctx, job)
	}
	fromEditor, toServer := io.Pipe()
	fromServer, toEditor := io.Pipe()
	ended := make(chan error)
	go func() {
		ended <- lsp.Serve(t.Context(), fromEditor, toEditor, run.Options{Host: load.Host{Render: renderer}}, "test")
	}()
	t.Cleanup(func() {
		_ = toServer.Close()
		_ = toEditor.Close()
		<-ended
	})
	return s, toServer, fromServer
}

func TestServerOutlivesAPanic(t *testing.T) {
	t.Parallel()
	var isMended atomic.Bool
	s, input, output := serveChart(t, func(context.Context) {
		if !isMended.Load() {
			panic("hunter2")
		}
	})
	e := testkit.ConnectEditor(t, s.dir, input, output)
	e.Await("word of the panic, and its stack", func() bool {
		return strings.Contains(e.Told(), "a bug of its own") && strings.Contains(e.Told(), "TestServerOutlivesAPanic")
	})
	if strings.Contains(e.Told(), "hunter2") {
		t.Error("the text of the panic was shown")
	}
	isMended.Store(true)
	e.Edit("chart/values.yaml", "type: nodeport\n")
	awaitRules(e, "chart/values.yaml", "invalid-field")
}

func TestServerAnswersACancelledRequestDuringACheck(t *testing.T) {
	t.Parallel()
	s, input, output := serveChart(t, func(ctx context.Context) { <-ctx.Done() })
	server := channel.LSP(output, input)
	send := func(members string) {
		if err := server.Send(fmt.Appendf(nil, `{"jsonrpc": "2.0", %s}`, members)); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(parts ...string) {
		message, err := server.Recv()
		if err != nil {
			t.Fatal(err)
		}
		demand(t, string(message), parts...)
	}
	root := testkit.FileURI(s.dir)
	send(fmt.Sprintf(`"id": 1, "method": "initialize", "params": {"rootUri": %q}`, root))
	expect("capabilities")
	for _, id := range []string{"2", `"three"`} {
		send(fmt.Sprintf(`"id": %s, "method": "textDocument/hover", "params": {"textDocument": {"uri": "%s/a"}}`, id, root))
		send(fmt.Sprintf(`"method": "$/cancelRequest", "params": {"id": %s}`, id))
		expect(`"id":`+id, "cancel")
	}
}
