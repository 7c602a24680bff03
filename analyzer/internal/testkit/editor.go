package testkit

import (
	"errors"
	"io"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creachadair/jrpc2"
	"github.com/creachadair/jrpc2/channel"
	protocol "github.com/tliron/glsp/protocol_3_16"
)

// Editor drives a language server.
type Editor struct {
	// Input goes to the server as it is, for messages that no client would send.
	Input io.Writer

	t       testing.TB
	dir     string
	client  *jrpc2.Client
	server  *exec.Cmd
	version protocol.Integer

	mutex     sync.Mutex
	published map[string]Published
	messages  []string
	changed   chan struct{}
}

// Published is the last that the server said of one file.
type Published struct {
	URI         string
	Version     protocol.Integer
	Diagnostics []struct {
		Range         protocol.Range
		Severity      int
		Code, Message string
	}
}

// StartEditor starts the server, with its working folder as the workspace. The test's end shuts it down.
func StartEditor(t testing.TB, server *exec.Cmd) *Editor {
	t.Helper()
	input, inputErr := server.StdinPipe()
	output, outputErr := server.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, server.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = input.Close()
		_ = server.Wait()
	})
	e := ConnectEditor(t, server.Dir, input, output)
	e.server = server
	return e
}

// ConnectEditor speaks to a server that the caller runs and ends.
func ConnectEditor(t testing.TB, dir string, input io.WriteCloser, output io.Reader) *Editor {
	t.Helper()
	e := &Editor{Input: input, t: t, dir: dir, published: map[string]Published{}, changed: make(chan struct{}, 1)}
	e.client = jrpc2.NewClient(channel.LSP(output, input), &jrpc2.ClientOptions{OnNotify: e.take})
	_, err := e.client.Call(t.Context(), protocol.MethodInitialize, protocol.InitializeParams{RootURI: new(e.URI("."))})
	e.must(err)
	e.notify(protocol.MethodInitialized, protocol.InitializedParams{})
	return e
}

func (e *Editor) must(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func (e *Editor) take(request *jrpc2.Request) {
	var params struct {
		Published
		Message string
	}
	if err := request.UnmarshalParams(&params); err != nil {
		e.t.Error(err)
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if params.Message != "" {
		e.messages = append(e.messages, params.Message)
	} else {
		e.published[params.URI] = params.Published
	}
	select {
	case e.changed <- struct{}{}:
	default:
	}
}

// URI is that of a file of the workspace.
func (e *Editor) URI(name string) string { return FileURI(filepath.Join(e.dir, name)) }

// FileURI spells an absolute path as editors do.
func FileURI(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func (e *Editor) notify(method string, params any) {
	e.t.Helper()
	e.must(e.client.Notify(e.t.Context(), method, params))
}

// Type gives a file new, unsaved text, and returns its version.
func (e *Editor) Type(name, text string) protocol.Integer {
	e.t.Helper()
	e.version++
	if e.Last(name).Version == 0 {
		e.notify(protocol.MethodTextDocumentDidOpen, protocol.DidOpenTextDocumentParams{
			TextDocument: protocol.TextDocumentItem{URI: e.URI(name), Text: text, Version: e.version},
		})
		return e.version
	}
	change := protocol.DidChangeTextDocumentParams{ContentChanges: []any{protocol.TextDocumentContentChangeEventWhole{Text: text}}}
	change.TextDocument.URI, change.TextDocument.Version = e.URI(name), e.version
	e.notify(protocol.MethodTextDocumentDidChange, change)
	return e.version
}

// Edit is Type that waits for the diagnostics of that text.
func (e *Editor) Edit(name, text string) Published {
	e.t.Helper()
	version := e.Type(name, text)
	e.Await("the diagnostics of "+name, func() bool { return e.Last(name).Version == version })
	return e.Last(name)
}

// Discard closes a file without saving it.
func (e *Editor) Discard(name string) {
	e.t.Helper()
	document := protocol.TextDocumentIdentifier{URI: e.URI(name)}
	e.notify(protocol.MethodTextDocumentDidClose, protocol.DidCloseTextDocumentParams{TextDocument: document})
	e.Await("the end of "+name, func() bool { return e.Last(name).Version == 0 })
}

// Last returns what was last published of a file.
func (e *Editor) Last(name string) Published {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return e.published[e.URI(name)]
}

// Told returns all messages that the server has shown.
func (e *Editor) Told() string {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return strings.Join(e.messages, "\n")
}

// Await fails the test if the server falls silent before the condition holds.
func (e *Editor) Await(what string, holds func() bool) {
	e.t.Helper()
	for !holds() {
		select {
		case <-e.changed:
		case <-time.After(2 * time.Minute):
			e.t.Fatalf("waited in vain for %s", what)
		}
	}
}

// Ask makes a request about a place, whose line and character count from 0. It returns the result as JSON.
func (e *Editor) Ask(method, name string, line, character protocol.UInteger) string {
	e.t.Helper()
	at := protocol.Position{Line: line, Character: character}
	params := struct {
		protocol.TextDocumentPositionParams
		Range protocol.Range `json:"range"`
	}{Range: protocol.Range{Start: at, End: at}}
	params.TextDocument.URI, params.Position = e.URI(name), at
	response, err := e.client.Call(e.t.Context(), "textDocument/"+method, params)
	e.must(err)
	return response.ResultString()
}

// Quit ends the server in the proper way, and demands that it succeeds.
func (e *Editor) Quit() {
	e.t.Helper()
	_, err := e.client.Call(e.t.Context(), protocol.MethodShutdown, nil)
	e.must(err)
	e.notify(protocol.MethodExit, nil)
	e.must(e.server.Wait())
}
