package cli

import "github.com/klint-dev/klint/analyzer/internal/load"

// serveAsWorker renders for a parent klint, if that is why this process was started.
func serveAsWorker() (status int, served bool) { return 0, false }

// host gives a run its renderer and its progress line. The caller calls stop when the run is over.
func host() (h load.Host, stop func()) { return load.Host{}, func() {} }
