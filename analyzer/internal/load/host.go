package load

import (
	"github.com/klint-dev/klint/analyzer/internal/load/render"
	"github.com/klint-dev/klint/analyzer/internal/remote"
)

// Host is what the command offers beyond a library caller, whose Host has at most Fetched.
type Host struct {
	// Render runs Kustomize and Helm. Without it they run in this process, with no limits.
	Render render.Renderer
	// Warm, if set, is called as soon as it is likely that Render will be.
	Warm func()
	// Progress is told of builds that are about to start, and of builds that have ended. It must be safe for concurrent use.
	Progress func(started, ended int)
	// Fetched holds the copies of remote sources. It may be nil, and then holds none.
	Fetched *remote.Store
}

func (h Host) renderer() render.Renderer {
	if h.Render == nil {
		return render.InProcess
	}
	return h.Render
}

func (h Host) progress(started, ended int) {
	if h.Progress != nil {
		h.Progress(started, ended)
	}
}

// Remembering returns a host that renders equal jobs once, for the two trees of a change.
func (h Host) Remembering() Host {
	h.Render = render.Remember(h.renderer())
	return h
}

// Caching returns a host that keeps its renders in the store.
func (h Host) Caching(store render.Store) Host {
	h.Render = render.Cached(h.renderer(), store)
	return h
}
