// Package lsp is the language server. It keeps a session for each root, and checks it again after each edit.
package lsp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/creachadair/jrpc2"
	"github.com/creachadair/jrpc2/handler"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/klint-dev/klint/analyzer/internal/run"
)

type server struct {
	rpc *jrpc2.Server
	// lifetime ends when the server does.
	lifetime context.Context
	options  run.Options
	version  string
	editor   *editor

	// working is held for a check, and for the use of its results below.
	working   sync.Mutex
	roots     map[string]*root
	published map[string]protocol.PublishDiagnosticsParams

	isShutDown atomic.Bool
}

// Serve speaks the Language Server Protocol until the editor ends it. The options hold for every root.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options run.Options, version string) error {
	ctx, exit := context.WithCancel(ctx)
	defer exit()
	s := &server{
		lifetime: ctx, options: options, version: version, editor: newEditor(),
		roots: map[string]*root{}, published: map[string]protocol.PublishDiagnosticsParams{},
	}
	methods := s.methods()
	methods[protocol.MethodExit] = withoutAnswer(exit)
	// Requests that wait for a check must leave room for the edits that follow them.
	const concurrency = 64
	s.rpc = jrpc2.NewServer(methods, &jrpc2.ServerOptions{AllowPush: true, Concurrency: concurrency, DisableBuiltin: true})
	s.rpc.Start(newStream(in, out))
	go func() {
		_ = s.rpc.Wait()
		exit()
	}()
	s.follow()
	if !s.isShutDown.Load() {
		return errors.New("the editor left without shutting the language server down")
	}
	return nil
}

// withoutAnswer ignores the parameters, which some editors send although the method has none.
func withoutAnswer(act func()) jrpc2.Handler {
	return func(context.Context, *jrpc2.Request) (any, error) {
		act()
		return nil, nil
	}
}

func (s *server) methods() handler.Map {
	return handler.Map{
		protocol.MethodInitialize:                         handler.New(s.initialize),
		protocol.MethodShutdown:                           withoutAnswer(func() { s.isShutDown.Store(true) }),
		protocol.MethodCancelRequest:                      handler.New(s.cancel),
		protocol.MethodInitialized:                        notification(s, func(protocol.InitializedParams) {}),
		protocol.MethodTextDocumentDidOpen:                notification(s, s.editor.open),
		protocol.MethodTextDocumentDidChange:              notification(s, s.editor.change),
		protocol.MethodTextDocumentDidClose:               notification(s, s.editor.close),
		protocol.MethodTextDocumentDidSave:                notification(s, func(protocol.DidSaveTextDocumentParams) {}),
		protocol.MethodWorkspaceDidChangeWatchedFiles:     notification(s, func(protocol.DidChangeWatchedFilesParams) {}),
		protocol.MethodWorkspaceDidChangeWorkspaceFolders: notification(s, s.editor.changeFolders),
		protocol.MethodTextDocumentCodeAction:             handler.New(s.codeActions),
		protocol.MethodTextDocumentDefinition:             handler.New(s.definition),
		protocol.MethodTextDocumentReferences:             handler.New(s.references),
		protocol.MethodTextDocumentHover:                  handler.New(s.hover),
	}
}

// notification starts a check after each. It tells the editor of bad parameters, since a notification has no answer.
func notification[Params any](s *server, take func(Params)) jrpc2.Handler {
	return func(_ context.Context, request *jrpc2.Request) (any, error) {
		var params Params
		if err := request.UnmarshalParams(&params); err != nil {
			// The error may quote the text of a document.
			s.tell(fmt.Sprintf("klint ignored a malformed %s message.", request.Method()))
			return nil, err
		}
		take(params)
		s.editor.wake()
		return nil, nil
	}
}

// initializeParams leaves out the editor's capabilities, which differ between versions of the protocol and are not needed.
type initializeParams struct {
	RootURI          string                     `json:"rootUri"`
	WorkspaceFolders []protocol.WorkspaceFolder `json:"workspaceFolders"`
}

func (s *server) initialize(_ context.Context, params initializeParams) protocol.InitializeResult {
	folders := params.WorkspaceFolders
	if len(folders) == 0 {
		folders = []protocol.WorkspaceFolder{{URI: params.RootURI}}
	}
	s.editor.changeFolders(protocol.DidChangeWorkspaceFoldersParams{Event: protocol.WorkspaceFoldersChangeEvent{Added: folders}})
	return protocol.InitializeResult{
		ServerInfo: &protocol.InitializeResultServerInfo{Name: "klint", Version: &s.version},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync:   protocol.TextDocumentSyncOptions{OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: true},
			CodeActionProvider: protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}},
			DefinitionProvider: true,
			ReferencesProvider: true,
			HoverProvider:      true,
			Workspace: &protocol.ServerCapabilitiesWorkspace{WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{
				Supported: new(true), ChangeNotifications: &protocol.BoolOrString{Value: true},
			}},
		},
	}
}

// tell shows an error in the editor. If the editor is gone, the server ends anyway.
func (s *server) tell(message string) {
	shown := protocol.ShowMessageParams{Type: protocol.MessageTypeError, Message: message}
	_ = s.rpc.Notify(s.lifetime, protocol.ServerWindowShowMessage, shown)
}
