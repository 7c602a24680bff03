package lsp

import (
	"context"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/klint-dev/klint/analyzer/internal/discover"
	"github.com/klint-dev/klint/analyzer/internal/tree"
)

// editor holds what the editor has open. It is safe for concurrent use.
type editor struct {
	mutex sync.Mutex
	now   snapshot
	// outdate ends the check of the last snapshot that was taken.
	outdate context.CancelFunc
	// woken holds a token while a check is due.
	woken chan struct{}
}

// snapshot is what was open at one moment. Its keys are absolute paths without links.
type snapshot struct {
	documents map[string]document
	// folders gives the path by which the editor knows each.
	folders map[string]string
}

type document struct {
	uri, text string
	version   protocol.Integer
}

func newEditor() *editor {
	return &editor{now: snapshot{map[string]document{}, map[string]string{}}, outdate: func() {}, woken: make(chan struct{}, 1)}
}

func (e *editor) wake() {
	select {
	case e.woken <- struct{}{}:
	default:
	}
}

// take returns a context that ends with the next edit.
func (e *editor) take(ctx context.Context) (context.Context, snapshot) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	e.outdate()
	ctx, e.outdate = context.WithCancel(ctx)
	return ctx, snapshot{maps.Clone(e.now.documents), maps.Clone(e.now.folders)}
}

// update passes over a document that is no file, such as an unnamed buffer.
func (e *editor) update(uri string, change func(path string)) {
	given, isFile := pathOf(uri)
	if !isFile {
		return
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	change(discover.RealPath(given))
	e.outdate()
}

func (e *editor) open(params protocol.DidOpenTextDocumentParams) {
	opened := params.TextDocument
	e.update(opened.URI, func(path string) { e.now.documents[path] = document{opened.URI, opened.Text, opened.Version} })
}

func (e *editor) change(params protocol.DidChangeTextDocumentParams) {
	changed := params.TextDocument
	for _, event := range params.ContentChanges {
		// The server asks for whole texts.
		if whole, isWhole := event.(protocol.TextDocumentContentChangeEventWhole); isWhole {
			e.update(changed.URI, func(path string) { e.now.documents[path] = document{changed.URI, whole.Text, changed.Version} })
		}
	}
}

func (e *editor) close(params protocol.DidCloseTextDocumentParams) {
	e.update(params.TextDocument.URI, func(path string) { delete(e.now.documents, path) })
}

func (e *editor) changeFolders(params protocol.DidChangeWorkspaceFoldersParams) {
	for _, folder := range params.Event.Removed {
		e.update(folder.URI, func(path string) { delete(e.now.folders, path) })
	}
	for _, folder := range params.Event.Added {
		e.update(folder.URI, func(path string) { e.now.folders[path], _ = pathOf(folder.URI) })
	}
}

// roots gives the paths to check in each root, which is that of `klint check` for each folder and each document.
func (s snapshot) roots() map[string][]string {
	roots := map[string][]string{}
	for folder := range s.folders {
		root := discover.RootOf(folder)
		roots[root] = []string{root}
	}
	ofFolders := slices.Collect(maps.Keys(roots))
	for _, path := range slices.Sorted(maps.Keys(s.documents)) {
		switch root := discover.RootOf(filepath.Dir(path)); {
		case discover.IsMarked(root):
			roots[root] = []string{root}
		case !isWithinAny(path, ofFolders):
			// The folder of a file that is in no project may be a whole home, or that of temporary files.
			roots[root] = append(roots[root], path)
		}
	}
	return roots
}

func (s snapshot) buffersIn(paths []string) tree.Buffers {
	buffers := tree.Buffers{}
	for path, open := range s.documents {
		if isWithinAny(path, paths) {
			buffers[path] = open.text
		}
	}
	return buffers
}

func isWithinAny(path string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return isWithin(path, folder) })
}

func isWithin(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// uriOf spells a path as the editor does, which may reach its folder through a link.
func (s snapshot) uriOf(path string) string {
	if open, isOpen := s.documents[path]; isOpen {
		return open.uri
	}
	for _, folder := range slices.Sorted(maps.Keys(s.folders)) {
		if isWithin(path, folder) {
			path = filepath.Join(s.folders[folder], strings.TrimPrefix(path, folder))
			break
		}
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

func pathOf(uri string) (path string, isFile bool) {
	parsed, err := url.Parse(uri)
	if err != nil || parsed.Scheme != "file" || parsed.Path == "" {
		return "", false
	}
	// On Windows, a slash comes before the drive.
	if path = filepath.FromSlash(parsed.Path); filepath.VolumeName(path[1:]) != "" {
		path = path[1:]
	}
	return path, true
}
