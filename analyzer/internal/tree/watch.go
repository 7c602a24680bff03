package tree

import (
	"io/fs"
	"os"
	"sync"
)

// Watch remembers how each path stood when it was read, absent ones too, and so can tell that a result is out of date.
// That needs no help from an editor or from the system. A nil Watch remembers nothing.
type Watch struct{ stamps sync.Map }

type watched struct {
	file string
	// listed means that a folder's entries were read, and not only that it exists.
	listed bool
}

type stamp struct {
	mode           fs.FileMode
	size, modified int64
}

func (p watched) stamp() stamp {
	info, err := os.Stat(p.file)
	switch {
	case err != nil:
		return stamp{size: -1}
	case info.IsDir() && !p.listed:
		return stamp{mode: info.Mode()}
	}
	return stamp{info.Mode(), info.Size(), info.ModTime().UnixNano()}
}

// note is called before a path is read, so that a write in between counts as a change.
func (w *Watch) note(file string, listed bool) {
	if w == nil {
		return
	}
	at := watched{file, listed}
	if _, seen := w.stamps.Load(at); !seen {
		w.stamps.LoadOrStore(at, at.stamp())
	}
}

// Changed reports whether any path is not as it was.
func (w *Watch) Changed() bool {
	for at, was := range w.stamps.Range {
		if at.(watched).stamp() != was {
			return true
		}
	}
	return false
}
